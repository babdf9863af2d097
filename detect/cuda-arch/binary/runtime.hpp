// The CUDA runtime that a program or library links. It refuses an older driver with error 35.
#pragma once

#include "binary/scan.hpp"

namespace cuda_arch {

// Whether it is an ELF or Windows file that can be started.
bool is_program(const Binary& binary);

// Of a shared runtime, only the major version is known from CUDA 11 on. None if it cannot be told.
Version linked_runtime(const Binary& binary);

} // namespace cuda_arch
