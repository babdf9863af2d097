// ar files as GNU, BSD and Microsoft write them. libarchive, 3.6 and 3.8 alike, refuses Microsoft's
// table of long names, names with slashes, and thin archives.
#pragma once

#include "base/source.hpp"

namespace cuda_arch {

bool is_ar(Text head);
bool is_thin_ar(Text head);

struct ArMember {
  std::string name;
  // None in a thin archive, where `name` is a path from the archive's folder.
  std::optional<Source> data;
  // In a thin archive: if not 0, that path is an archive, and the member starts here in it.
  uint64_t offset_in_other = 0;
};

class Ar {
public:
  explicit Ar(Source archive);

  // Leaves out the tables of symbols and names.
  std::optional<ArMember> next();
  ArMember at(uint64_t offset);

private:
  void resolve(ArMember& member) const;

  Source file;
  bool thin;
  uint64_t position = 8;
  std::string long_names;
};

} // namespace cuda_arch
