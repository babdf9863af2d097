// What `build` says when the command has ended.
#pragma once

#include "build/review.hpp"
#include "options/options.hpp"

namespace cuda_arch {

struct ToolkitChoice {
  Nvcc nvcc;
  Choice choice;
};

struct Summary {
  Gpus gpus;
  bool warns = false;
  bool succeeded = false; // the command did; only then are its outputs judged
  Journal journal;
  std::vector<ToolkitChoice> toolkits; // those that were called
  std::optional<Nvcc> installed;       // a toolkit that suits the GPUs, if one of those does not
  Strings downloaded;
  Review review;
  bool left_stale = false; // a build tool found nothing to do, and what is there does not load

  bool has_fault() const;
};

void print_summary(const Summary& summary, const Options& options);

} // namespace cuda_arch
