// Getting a carried library into every process under a command, on Linux.
#pragma once

#include "base/text.hpp"

namespace cuda_arch {

struct Preloadable {
  std::string file;
  std::string entry; // for LD_PRELOAD; it suits programs for other CPUs and those with a sanitizer
};

// Puts the library on disk as `name`. The entry ends in `link`, which must have "libasan.so" in it.
//
// AddressSanitizer stops a program unless the loader's first library has that in its name, for fear
// of another malloc, which ours do not have. Linked statically, it stops if a mapped file has such
// a name. So only a link is named so, and no one's ASAN_OPTIONS need be touched.
Preloadable place_preloadable(const std::string& name, const std::string& link, Text library);

} // namespace cuda_arch
