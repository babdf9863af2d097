// Getting the listener into the processes under a command.
#pragma once

#include "child/child.hpp"

namespace cuda_arch {

// Puts the listener on disk.
Variables listener_variables(const std::string& records, bool stop);

} // namespace cuda_arch
