// Bytes in a file or in memory, with every access checked.
#pragma once

#include <memory>

#include "base/text.hpp"

namespace cuda_arch {

// Files are read piece by piece, not mapped: the headers of a large library are spread so thinly
// that mapping would make most of it resident, and a file that shrinks would be a crash.
class Source {
public:
  Source() = default;
  explicit Source(std::string bytes);
  static Source open(const std::string& path);

  uint64_t size() const { return length; }
  // `what` names the part in the error if it is not all there.
  Source slice(uint64_t offset, uint64_t size, Text what) const;
  std::string read(uint64_t offset, uint64_t size, Text what) const;
  // As much of `size` as there is.
  std::string peek(uint64_t offset, uint64_t size) const;
  std::string all() const { return peek(0, length); }

private:
  struct Store;
  std::shared_ptr<const Store> store;
  uint64_t start = 0;
  uint64_t length = 0;
};

// A little-endian number.
template <typename Number>
Number field(Text bytes, uint64_t offset) {
  if (offset > bytes.size() || sizeof(Number) > bytes.size() - offset)
    throw Error("truncated or corrupt: a header ends too early");
  uint64_t value = 0;
  for (size_t i = sizeof(Number); i-- > 0;)
    value = value << 8 | static_cast<unsigned char>(bytes[offset + i]);
  return static_cast<Number>(value);
}

// The name at an offset in a table of NUL-terminated strings, cut at 4096 bytes.
Text string_at(Text table, uint64_t offset);

} // namespace cuda_arch
