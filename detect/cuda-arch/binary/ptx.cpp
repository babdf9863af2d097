#include <algorithm>

#include "base/limits.hpp"
#include "binary/image.hpp"

namespace cuda_arch {
namespace {

// Takes the next word off the text, passing over comments, strings and punctuation.
Text next_word(Text& text) {
  constexpr Text kBreaks(" \t\r\n,;(){}/\"\0", 13);
  while (!text.empty() && kBreaks.find(text[0]) != Text::npos) {
    if (starts_with(text, "//"))
      text = after(text, "\n");
    else if (starts_with(text, "/*"))
      text = after(text.substr(2), "*/");
    else
      text = text[0] == '"' ? after(text.substr(1), "\"") : text.substr(1);
  }
  const Text word = text.substr(0, text.find_first_of(kBreaks));
  text.remove_prefix(word.size());
  return word;
}

// Takes .version and .target off the text.
std::optional<Image> read_header(Text& text) {
  Image image;
  image.version = next_word(text) == ".version" ? Version::parse(next_word(text)) : Version();
  if (!image.version || next_word(text) != ".target")
    return std::nullopt;
  for (Text word = next_word(text); !word.empty() && word[0] != '.'; word = next_word(text)) {
    if (const std::optional<Code> code = Code::parse(Kind::ptx, after(word, "_"))) {
      image.code = *code;
      return image;
    }
  }
  return std::nullopt;
}

} // namespace

bool is_ptx(Text head) {
  return read_header(head).has_value();
}

Image ptx_image(const Source& file) {
  if (file.size() > limit::kImage)
    throw Error("PTX larger than the limit of " + std::to_string(limit::kImage / limit::kGiB) +
                " GiB");
  const std::string all = file.all();
  Text text = all;
  std::optional<Image> image = read_header(text);
  if (!image)
    throw Error("truncated or corrupt: PTX must start with .version and .target");
  if (std::count(text.begin(), text.end(), '{') > std::count(text.begin(), text.end(), '}'))
    throw Error("truncated or corrupt: the PTX ends inside a block");
  image->size = file.size();
  image->payload = file;
  return *image;
}

Contents ptx_contents(Text text, size_t most) {
  Contents contents;
  contents.most = most;
  // The words of a large text take long, so stop once none that remain can change the answer.
  const size_t last_kernel = text.rfind(".entry");
  const size_t rest = last_kernel == Text::npos ? text.size() : text.size() - last_kernel - 1;
  const auto is_settled = [&] {
    return contents.kernels.size() == most ||
           (text.size() <= rest && (contents.exports || !contents.kernels.empty()));
  };
  for (Text previous; !text.empty() && !is_settled();) {
    const Text word = next_word(text);
    if (word == ".entry" && previous != ".extern")
      contents.add_kernel(next_word(text));
    contents.exports = contents.exports || word == ".visible";
    previous = word;
  }
  return contents;
}

} // namespace cuda_arch
