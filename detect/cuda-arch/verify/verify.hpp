// `cuda-arch verify PLAN`: what the module's cuda_arch_verify runs after a link.
#pragma once

#include <string>

namespace cuda_arch {

// Prints nothing if all of it loads, and else a message that starts with its reason tag. Returns
// the exit code of `check`.
int run_verify(const std::string& plan_path);

} // namespace cuda_arch
