// The three commands. Each returns the exit code, and throws if it was misused.
#pragma once

#include "base/text.hpp"

namespace cuda_arch {

struct Options {
  Strings paths;
  Strings gpus;
  Strings machines;
  std::optional<std::string> driver;
  bool strict = false;
  bool json = false;
};

int run_detect(const Options& options);
int run_inspect(const Options& options);
int run_check(const Options& options);

} // namespace cuda_arch
