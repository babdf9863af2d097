// Which GPUs a release runs on, and what each architecture costs.
#pragma once

#include "verdict/survey.hpp"

namespace cuda_arch {

// How far all the files together serve one GPU.
struct Reach {
  Gpu gpu;
  Verdict verdict = Verdict::none;
  Version driver; // the oldest that runs the GPU and loads the code
  // Files of the survey:
  std::vector<const File*> failing;
  std::vector<const File*> partial;
  std::vector<const File*> incomplete; // among the partial
  bool refused = false;
};

struct Coverage {
  Survey survey;
  std::vector<Reach> gpus;
  std::map<Code, Size> sizes;

  int exit_code() const;
};

// If the GPUs are `required`, a file that fails on one fails the command.
Coverage cover(Survey survey, bool required);

} // namespace cuda_arch
