// The causes behind a verdict: lists, kernels and sources.
#pragma once

#include "verdict/cases.hpp"

namespace cuda_arch {

// A kernel's name as its source has it. One that is not mangled, or not whole, stays as it is.
std::string demangle(const std::string& symbol);

// Of cases that fail for one reason.
Problem explain(Opener& opener, Outcome reason, const Members& cases);
Groups groups_of(Opener& opener, const Members& cases);

} // namespace cuda_arch
