// Separately compiled code, which is there both as pieces and linked.
#pragma once

#include "verdict/cases.hpp"

namespace cuda_arch {

// Which fatbins decide for separately compiled code. The driver takes the device linker's SASS
// if it can, and otherwise links the pieces again from their PTX.
Cases separable(Opener& opener, Cases linked, Cases pieces, const Gpu& gpu);

} // namespace cuda_arch
