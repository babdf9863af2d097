// `cuda-arch detect`: a machine, and the toolkits that suit it.
#pragma once

#include "options/options.hpp"

namespace cuda_arch {

// Returns the exit code.
int run_detect(const Options& options);

} // namespace cuda_arch
