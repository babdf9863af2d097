// The sentences that the text and JSON reports share.
#pragma once

#include "verdict/survey.hpp"

namespace cuda_arch {

std::string cause(const Problem& problem, const Gpu& gpu);
std::string remedy(const Problem& problem, const Gpu& gpu);

// Which toolkits suit the GPU and its driver: "CUDA 11.8 to 12.9".
std::string toolkit_range(const Gpu& gpu);

// What the verdicts leave open.
Strings notes(const Survey& survey);

} // namespace cuda_arch
