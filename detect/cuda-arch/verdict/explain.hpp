// The causes behind a verdict: lists, kernels and sources.
#pragma once

#include "verdict/cases.hpp"

namespace cuda_arch {

// Of cases that fail for one reason.
Problem explain(Opener& opener, Outcome reason, const Members& cases);
Groups groups_of(Opener& opener, const Members& cases);

} // namespace cuda_arch
