// `cuda-arch run` (docs/run.md).
#pragma once

#include "child/child.hpp"
#include "options/options.hpp"

namespace cuda_arch {

Ending run_watched(const Options& options);

} // namespace cuda_arch
