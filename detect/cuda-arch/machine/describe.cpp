#include "machine/describe.hpp"

#include <iconv.h>

#include <cstdio>
#include <memory>
#include <system_error>

#include "base/limits.hpp"

namespace cuda_arch {
namespace {

// Windows PowerShell's > writes UTF-16.
std::string to_utf8(std::string bytes) {
  if (!starts_with(bytes, "\xFF\xFE") && !starts_with(bytes, "\xFE\xFF"))
    return bytes;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1)
    throw Error("this system cannot read UTF-16; save the file as UTF-8");
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left)
    throw Error("truncated or corrupt: it starts as UTF-16 but is not");
  text.resize(text.size() - out_left);
  return text;
}

// Read as a stream, so that <(ssh node nvidia-smi) works. One byte over the limit is enough.
std::string read_stream(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  FILE* file = path == "-" ? stdin : opened.get();
  if (!file)
    throw Error(std::generic_category().message(errno));
  std::string bytes(limit::kMachineText + 1, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
  if (std::ferror(file))
    throw Error(std::generic_category().message(errno));
  return bytes;
}

} // namespace

Gpus read_machine(const std::string& bytes, const Driver& fallback) {
  if (bytes.size() > limit::kMachineText)
    throw Error("larger than the limit of " + std::to_string(limit::kMachineText / limit::kMiB) +
                " MiB");
  // Web pages and mail turn spaces into no-break ones.
  const std::string text = replace_all(replace_all(to_utf8(bytes), "\uFEFF", ""), "\u00A0", " ");
  if (starts_with(trim(text), "{") ||
      (contains(text, "\"gpus\"") && contains(text, "\"capability\"")))
    return read_machine_files(text, fallback);
  return read_pasted(text, fallback);
}

Gpus load_machine(const std::string& path, const Driver& fallback) {
  try {
    return read_machine(read_stream(path), fallback);
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
}

} // namespace cuda_arch
