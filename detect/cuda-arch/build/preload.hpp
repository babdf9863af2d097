// Getting the hook into every process, and out of those that no longer need it.
#pragma once

#include "base/text.hpp"

namespace cuda_arch {

// The value of LD_PRELOAD with the hook added. It puts the hook on disk.
std::string with_hook(const std::string& preload);
std::string without_hook(const std::string& preload);

} // namespace cuda_arch
