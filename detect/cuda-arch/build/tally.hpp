// Counting the nvcc calls of a run, in words.
#pragma once

#include "build/records.hpp"

namespace cuda_arch {

struct Circumstances {
  std::string gpus; // as in "7.5, 8.6"
  bool succeeded = false;
  bool warns = false;
};

// A line for each list that was built, and for each reason why a call was not forced. There are
// none if no device code was compiled.
Strings call_lines(const std::vector<NvccCall>& calls, const Circumstances& run);

} // namespace cuda_arch
