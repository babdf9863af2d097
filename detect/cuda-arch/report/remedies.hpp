// What to do about code that does not load.
#pragma once

#include "verdict/survey.hpp"

namespace cuda_arch {

// Which toolkits suit the GPU and its driver: "CUDA 11.8 to 12.9".
std::string toolkit_range(const Gpu& gpu);
// "550 or later (CUDA 12.4)".
std::string driver_for(Version cuda);

// "rebuild with 90-real in CMAKE_CUDA_ARCHITECTURES ...", with one list for all the GPUs.
std::string rebuild(const Gpus& gpus);
// The way out that needs no other build, or nothing.
std::string driver_remedy(const Problem& problem, const Gpu& gpu);
// For one problem of one file on one GPU.
std::string remedy(const File& file, const Problem& problem, const Gpu& gpu);

struct Remedy {
  std::string text;
  std::set<std::string> files;
};

// For all that is refused, on all the GPUs at once.
std::vector<Remedy> remedies(const Survey& survey);

} // namespace cuda_arch
