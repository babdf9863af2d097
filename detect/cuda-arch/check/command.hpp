// `cuda-arch check`, and `inspect`, which is the same without GPUs.
#pragma once

#include "options/options.hpp"

namespace cuda_arch {

// Each returns the exit code.
int run_inspect(const Options& options);
int run_check(const Options& options);

} // namespace cuda_arch
