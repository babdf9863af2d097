// Asking an nvcc what it is, and finding the others that are installed.
#pragma once

#include "build/choice.hpp"

namespace cuda_arch {

// Runs `program` under a name, from which nvcc finds its toolkit and ccache its compiler. The
// version is 0.0 if the answer is not nvcc's.
Nvcc ask_nvcc(const std::string& program, const std::string& name);

// The newest toolkit in the usual places that suits all the GPUs.
std::optional<Nvcc> suitable_installed_nvcc(const Gpus& gpus);

} // namespace cuda_arch
