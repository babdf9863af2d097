// From the verdicts on a package's files to one on the package.
#pragma once

#include "env/loaded.hpp"

namespace cuda_arch {

// How a package fares on one GPU.
struct Standing {
  Verdict verdict = Verdict::none;
  size_t failing = 0;            // files of which nothing loads
  std::optional<size_t> culprit; // the file that is most to blame
  bool obstructed = false;       // its obstacle is to blame, and no file
  bool excused = false;          // the table says that it is partial on purpose
};

// Of a judgement that has problems, the one whose remedy is not in vain for another.
const Problem& main_problem(const File& file, const Gpu& gpu, size_t index);

// `index` is the GPU's, among those of the survey.
Standing standing_of(const Known& facts, const Loaded& loaded, const Survey& survey, size_t index);

} // namespace cuda_arch
