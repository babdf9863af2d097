// What `detect` prints.
#pragma once

#include "gpu/detect.hpp"

namespace cuda_arch {

void print_machine(const Detected& machine);
// A machine file for each driver.
void print_machine_json(const Gpus& gpus);

} // namespace cuda_arch
