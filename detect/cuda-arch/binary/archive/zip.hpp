// Zip files, by their list of members. libarchive does not tell where a member lies, which it takes
// to read several at a time, and to read a large one without holding it.
#pragma once

#include "binary/archive/input.hpp"

namespace cuda_arch {

struct ZipMember {
  std::string name;
  uint64_t offset = 0; // of its own header
  uint64_t size = 0;
  uint64_t packed_size = 0;
  uint32_t crc = 0;
  uint16_t method = 0;
  bool encrypted = false;
};

// Nothing, if the file does not end with a list.
std::optional<std::vector<ZipMember>> zip_members(const Source& file);

// Whatever precedes it, as a launcher does.
bool ends_as_zip(const Source& file);

Input open_zip_member(const Source& file, const ZipMember& member, Budget& budget);

} // namespace cuda_arch
