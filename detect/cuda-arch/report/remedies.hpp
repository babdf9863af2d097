// What to do about code that does not load.
#pragma once

#include "verdict/survey.hpp"

namespace cuda_arch {

// Which toolkits suit the GPU and its driver: "CUDA 11.8 to 12.9".
std::string toolkit_range(const Gpu& gpu);
// Those that suit all the GPUs, ascending; and the same in words.
std::vector<Version> common_toolkits(const Gpus& gpus);
std::string common_range(const Gpus& gpus);
// As few builds as the toolkits allow: none has both Kepler and Blackwell.
std::vector<Gpus> builds_for(Gpus gpus);
// "550 or later (CUDA 12.4)".
std::string driver_for(Version cuda);

// "rebuild with 90-real in CMAKE_CUDA_ARCHITECTURES ...", with one list for all the GPUs.
std::string rebuild(const Gpus& gpus);
// "`cuda-arch build --gpu 9.0 --`", or nothing where that command cannot serve.
std::string build_offer(const Gpus& gpus);
// The same, if it would mend some refused file.
std::string build_offer(const Survey& survey);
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
