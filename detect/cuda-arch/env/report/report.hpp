// What `env` prints.
#pragma once

#include "env/environment.hpp"

namespace cuda_arch {

void print_environment(const Environment& environment);
void print_environment_json(const Environment& environment);

} // namespace cuda_arch
