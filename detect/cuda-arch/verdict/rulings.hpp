// What the driver does with each fatbin of a binary.
#pragma once

#include "verdict/cases.hpp"

namespace cuda_arch {

// In the order of linking, and then those that are kept as data. Of separately compiled code, only
// the fatbins that decide whether it loads.
Cases cases_on(const Gpu& gpu, const Binary& binary, Opener& opener);

} // namespace cuda_arch
