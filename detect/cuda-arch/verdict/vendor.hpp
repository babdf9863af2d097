// NVIDIA's libraries keep kernels for each GPU apart, so that they never load in full.
#pragma once

#include "base/text.hpp"

namespace cuda_arch {

// Told by the file's name.
bool is_nvidias(Text path);

// Told by a kernel's mangled name. Most of NVIDIA's have no such mark.
bool is_nvidias_kernel(Text name);

// Whether it is one of CUPTI's, which many libraries carry as data and use only to profile.
bool is_profilers_kernel(Text name);

} // namespace cuda_arch
