// `cuda-arch coverage`.
#pragma once

#include "options/options.hpp"

namespace cuda_arch {

// Returns the exit code.
int run_coverage(const Options& options);

} // namespace cuda_arch
