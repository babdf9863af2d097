// What to say of a toolkit that does not suit a GPU.
#pragma once

#include "build/choice.hpp"

namespace cuda_arch {

// One line, which ends in the reason's tag.
std::string headline(const Objection& objection, const Nvcc& nvcc);

// The ways out, the least change first; each may have several lines. `installed` is a toolkit that
// suits all the `gpus`.
Strings ways_out(const Objection& objection, const Nvcc& nvcc, const Gpus& gpus,
                 const std::optional<Nvcc>& installed);

} // namespace cuda_arch
