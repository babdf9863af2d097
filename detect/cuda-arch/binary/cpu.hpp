// Which CPU a program is for.
#pragma once

#include "base/text.hpp"

namespace cuda_arch {

constexpr const char* kArm = "AArch64";
constexpr const char* kIntel = "x86-64";

// From the start of an ELF, PE or COFF file. Empty for a CPU that CUDA does not run on.
std::string cpu_of(Text head);

// The one that this program runs on.
std::string own_cpu();

} // namespace cuda_arch
