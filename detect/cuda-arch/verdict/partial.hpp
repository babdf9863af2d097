// Whether a file can do without the fatbins that do not load. docs/tool.md#partial has the limits.
#pragma once

#include <set>

#include "base/code.hpp"

namespace cuda_arch {

// What one fatbin was built for.
using List = std::set<Code>;

// A fatbin with kernels.
struct Part {
  List list;
  bool loads = false;
  bool compressed = false; // its SASS is
  bool nvidias = false;    // by the names of its kernels
};

// A library for the public has a general list of four generations or more.
bool is_for_the_public(const List& list);

// Whether a list that does not load looks like that of kernels meant for other GPUs.
bool is_spare(const List& failing, const std::vector<List>& loading, int capability);

// The indices of the parts that do not load and are not spare. `parts` are in the order of linking.
std::vector<size_t> needed_parts(const std::vector<Part>& parts, int capability);

} // namespace cuda_arch
