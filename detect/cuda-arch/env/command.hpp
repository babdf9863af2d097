// `cuda-arch env`.
#pragma once

#include "options/options.hpp"

namespace cuda_arch {

// Returns the exit code.
int run_env(const Options& options);

} // namespace cuda_arch
