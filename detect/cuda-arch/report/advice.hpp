// The sentences that the text and JSON reports share.
#pragma once

#include "report/remedies.hpp"

namespace cuda_arch {

std::string cause(const Problem& problem, const Gpu& gpu);

// "sm_80 sm_90 compute_90".
std::string spelled(const std::set<Code>& list);
// All that the problem's fatbins hold.
std::set<Code> built_for(const Problem& problem);

// What is unknown or odd about the GPUs and their drivers. `needed` is the CUDA version that the
// code in use needs.
Strings gpu_notes(const Gpus& gpus, Version needed);
// What all that loads needs of a driver that is not known.
Version oldest_driver_for(const Survey& survey);
// That the file is for another CPU than the GPU's machine has, or nothing.
std::string cpu_mismatch(const File& file, const Gpu& gpu);
std::string cpu_note(const Strings& names, const std::string& mismatch);
// What --exclude did.
Strings exclusion_notes(const Survey& survey);
// What the verdicts leave open.
Strings notes(const Survey& survey);

} // namespace cuda_arch
