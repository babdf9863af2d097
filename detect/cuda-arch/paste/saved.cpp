#include "paste/saved.hpp"

#include <algorithm>
#include <cctype>
#include <map>

namespace cuda_arch {
namespace {

constexpr Text kBlanks = " \t\n";

Text skip_blanks(Text text) {
  return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
}

bool opens_a_machine(Text line) {
  line = trim(line);
  return line == "{" || starts_with(line, "| NVIDIA-SMI") ||
         (starts_with(line, "{") && starts_with(trim(line.substr(1)), "\""));
}

// The size of the string or number that a text starts with, or 1.
size_t token_size(Text text) {
  if (text[0] != '"')
    return std::clamp(text.find_first_not_of("0123456789.eE+-"), size_t{1}, text.size());
  size_t size = 1;
  while (size < text.size() && text[size] != '"')
    size += text[size] == '\\' ? 2U : 1U;
  return std::min(size + 1, text.size());
}

// Takes an object off the start of a text. Numbers become strings, since 552.20 is not 552.2, and
// a comma before a closing bracket goes, as CMake allows one. Gives nothing if it has no end.
std::string take_object(Text& text) {
  std::string object;
  size_t depth = 0;
  while (!text.empty()) {
    const Text token = text.substr(0, token_size(text));
    text.remove_prefix(token.size());
    if (token[0] == '-' || (token[0] >= '0' && token[0] <= '9'))
      object.append("\"").append(token).append("\"");
    else if (token != "," || skip_blanks(text).substr(0, 1).find_first_of("]}") != 0)
      object += token;
    depth += token == "{" ? 1U : 0U;
    if (token == "}" && --depth == 0)
      return object;
  }
  return "";
}

bool has_machine_key(Text text) {
  return contains(text, "\"schema\"") || contains(text, "\"driver\"") ||
         contains(text, "\"gpus\"") || contains(text, "\"capability\"") ||
         contains(text, R"("gpus\")") || contains(text, "\"Capability\"") ||
         contains(lower(replace_all(text, " ", "")), R"("gpus":[)");
}

} // namespace

std::string plain_text(const std::string& bytes) {
  std::string text = bytes;
  if (const Text nuls("\0\0\0", 3); contains(text, nuls.substr(0, 1))) {
    // Jobs that append at once leave NULs over each other's text, and a machine would be lost.
    // UTF-16 never has three in a row, nor a word without any.
    if (contains(text, nuls) || contains(text, "gpus"))
      throw Error("corrupt: it mixes encodings or has NUL bytes. Save it as UTF-8");
    text.erase(std::remove(text.begin(), text.end(), '\0'), text.end());
    const auto is_not_text = [](unsigned char c) {
      return c > '~' || (c < ' ' && !std::isspace(c) && c != '\x1B');
    };
    std::replace_if(text.begin(), text.end(), is_not_text, ' ');
  }
  text = replace_all(text, "\uFEFF", "");
  // Web pages and mail turn spaces into no-break ones.
  return replace_all(replace_all(replace_all(text, "\u00A0", " "), "\r\n", "\n"), "\r", "\n");
}

Text label_of(Text line) {
  constexpr Text kAllowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";
  line = trim(line, " ");
  const size_t end = line.find_first_not_of(kAllowed);
  return end != Text::npos && line[end] == ':' ? line.substr(0, end) : Text();
}

std::string sort_by_label(Text text) {
  const std::vector<Text> lines = split(text, '\n');
  std::map<Text, size_t> places;
  for (const Text line : lines)
    if (const Text label = label_of(line); !label.empty() && opens_a_machine(after(line, ":")))
      places.emplace(label, places.size() + 1);

  Strings sorted(places.size() + 1);
  size_t place = 0;
  for (Text line : lines) {
    if (const auto known = places.find(label_of(line)); known != places.end()) {
      place = known->second;
      line = after(line, ":");
    } else if (!label_of(line).empty()) {
      sorted[0].append(line).append("\n");
      continue;
    }
    sorted[place].append(line).append("\n");
  }
  return join(sorted, "");
}

Objects split_objects(Text text) {
  Objects found;
  while (contains(text, "{")) {
    found.rest += before(text, "{");
    text.remove_prefix(text.find('{'));
    // A brace in a banner is not followed by a key or a comment.
    const Text next = skip_blanks(text.substr(1));
    if (!next.empty() && next[0] != '"' && !starts_with(next, "//") && !starts_with(next, "/*")) {
      found.rest += '{';
      text.remove_prefix(1);
      continue;
    }
    const Text start = text;
    const std::string object = take_object(text);
    if (object.empty() && (!found.machines.empty() || has_machine_key(start)))
      throw Error("not valid JSON: it is cut short");
    if (has_machine_key(object))
      found.machines.push_back(object);
    found.rest += object.empty() ? start : "}";
  }
  found.rest += text;
  return found;
}

} // namespace cuda_arch
