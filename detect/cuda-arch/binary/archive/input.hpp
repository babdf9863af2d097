// A file or a member of an archive, which may only be readable from start to end.
#pragma once

#include <atomic>
#include <functional>

#include "base/limits.hpp"
#include "base/source.hpp"

namespace cuda_arch {

// Unlike an Error, it ends the whole file and not only a member.
struct OverBudget : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What may still be unpacked of a file. Archives within it share it.
class Budget {
public:
  explicit Budget(uint64_t bytes = limit::kUnpacked) : total(bytes) {}

  void require(uint64_t size) const;
  void spend(uint64_t size);

private:
  uint64_t total;
  std::atomic<uint64_t> spent = 0;
};

class Input {
public:
  static constexpr size_t kHead = 4096;
  // Fills a buffer as far as it likes, and returns 0 only at the end.
  using Read = std::function<size_t(char* into, size_t size)>;

  // `check` throws if a checksum is wrong.
  explicit Input(Source bytes, std::function<void()> check = {});
  Input(Read from, uint64_t expected_size);

  // The bytes, if they can be read in any order.
  const std::optional<Source>& in_place() const { return source; }
  // True of a member of a zip file.
  bool is_slow_to_go_back() const { return verify != nullptr; }
  // What the container says, of bytes that are not in place.
  uint64_t expected_size() const { return stated_size; }
  // Enough to tell the format. If it is short because of damage, `finish` says so.
  Text head();

  // Either all of it, in memory if need be,
  Source whole();
  // or block by block, until one is empty. Only what is in place can seek.
  Text next();
  uint64_t tell() const { return position; }
  void seek(uint64_t offset) { position = offset; }

  // Reads what is left, so that checksums are tested.
  void finish();
  // What is wrong with the packing around the bytes, as opposed to what they hold.
  std::optional<std::string> damage();

private:
  size_t fill(char* into, size_t size);

  std::optional<Source> source;
  std::function<void()> verify;
  Read read;
  uint64_t stated_size = 0;

  std::optional<std::string> first;
  std::string block;
  uint64_t position = 0;
  bool ended = false;
  std::optional<std::string> fault;
};

} // namespace cuda_arch
