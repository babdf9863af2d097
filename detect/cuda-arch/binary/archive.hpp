// The members of ar, zip and tar files, through libarchive. Nothing is written to disk.
#pragma once

#include "base/source.hpp"

struct archive;

namespace cuda_arch {

enum class Packing { ar, zip, tar, compressed };

std::optional<Packing> packing_of(Text head);

class Archive {
public:
  // `budget` is what may still be unpacked; archives within archives share it.
  Archive(Source file, Packing packing, uint64_t& budget);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;

  // Moves to the next regular file.
  bool next();
  // Empty for what a lone compressed file holds.
  const std::string& name() const { return member; }
  // Enough of the member to tell its format.
  Text head() const { return unpacked; }
  // Once for a member at most.
  Source data();

private:
  void check(int64_t status) const;
  void spend(uint64_t size);
  bool unpack(size_t size);

  Source source;
  bool in_place; // members lie in the file as they are
  uint64_t& left;
  uint64_t position = 0;
  std::string block;
  std::unique_ptr<archive, int (*)(archive*)> reader;

  std::string member;
  std::string unpacked;
  uint64_t start = 0;
  uint64_t stated_size = 0;
};

} // namespace cuda_arch
