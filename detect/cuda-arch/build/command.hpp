// `cuda-arch build` (docs/build.md). Only Linux has it.
#pragma once

#include "options/options.hpp"

namespace cuda_arch {

int run_build(const Options& options);

// To be called first of all: the hook starts this program in the place of each nvcc. It gives
// nothing for any other arguments.
std::optional<int> run_in_place_of_nvcc(const Strings& arguments);

} // namespace cuda_arch
