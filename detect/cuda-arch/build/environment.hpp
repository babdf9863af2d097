// The environment of the user's command.
#pragma once

#include "build/shared.hpp"
#include "child/child.hpp"

namespace cuda_arch {

// The hook cannot enter a static sccache, nor the nvcc that its server runs. With this flag, which
// only Windows heeds, in NVCC_APPEND_FLAGS, sccache finds the call uncacheable and runs nvcc
// itself. The hook takes it out.
constexpr Text kPastSccache = " --input-drive-prefix /";

// Whether CUDA_ARCH_CHECK is `warn`. Throws for a value that the module would refuse.
bool check_only_warns();

// It puts the hook on disk, and a cache for pip in the shared folder. Throws if the command would
// get round that cache.
Variables build_variables(const Strings& command, const Request& request,
                          const SharedFolder& shared);

} // namespace cuda_arch
