// The GPUs of the table, as a whole and by generation.
#pragma once

#include "gpu/gpu.hpp"

namespace cuda_arch {

// Each capability of the table. Without a driver, one that has lost support gets its last.
Gpus all_gpus(const Driver& driver);

// The capabilities of a generation such as Ampere, without Jetson's. None for any other text.
Gpus gpus_of_generation(Text text, const Driver& driver);

} // namespace cuda_arch
