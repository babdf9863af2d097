// Collects records, as protocol.hpp lays them out.
#pragma once

#include <cstdint>
#include <cstdlib>

namespace cuda_arch::listener {

class Writer {
public:
  Writer(uint64_t process_id, uint64_t process_birth) : process(process_id), birth(process_birth) {}
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() { std::free(bytes); }

  // Starts with a line's end too, in case a full disk cut the record before it short.
  Writer& record(const char* kind) {
    put('\n');
    escape(kind);
    return number(process).number(birth);
  }

  Writer& text(const char* value) {
    put('\t');
    escape(value);
    return *this;
  }

  Writer& number(uint64_t value) {
    put('\t');
    digits(value);
    return *this;
  }

  // Returns what `append` does, or false if memory ran out.
  template <typename Append>
  bool finish(Append append) {
    put('\n');
    return !failed && append(bytes, size);
  }

private:
  uint64_t process;
  uint64_t birth;
  char* bytes = nullptr;
  size_t size = 0;
  size_t capacity = 0;
  bool failed = false;

  void put(char byte) {
    if (size == capacity) {
      void* larger = std::realloc(bytes, 2 * capacity + 4096);
      failed = failed || !larger;
      if (!larger)
        return;
      bytes = static_cast<char*>(larger);
      capacity = 2 * capacity + 4096;
    }
    bytes[size++] = byte;
  }

  void digits(uint64_t value) {
    if (value >= 10)
      digits(value / 10);
    put(static_cast<char>('0' + value % 10));
  }

  void escape(const char* value) {
    for (; *value; ++value) {
      const auto byte = static_cast<unsigned char>(*value);
      if (byte >= ' ' && byte != '%') {
        put(*value);
        continue;
      }
      put('%');
      put("0123456789ABCDEF"[byte / 16]);
      put("0123456789ABCDEF"[byte % 16]);
    }
  }
};

} // namespace cuda_arch::listener
