// `cuda-arch module`: the path of the CMake module that was installed with this program.
#pragma once

namespace cuda_arch {

// Returns the exit code. Throws if no module of this `version` is there.
int run_module(const char* version);

} // namespace cuda_arch
