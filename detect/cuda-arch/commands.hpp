// The commands. Each returns the exit code, and throws if it was misused.
#pragma once

#include "base/text.hpp"

namespace cuda_arch {

struct Options {
  Strings paths;
  Strings gpus;
  Strings machines;
  Strings excludes;
  std::optional<std::string> driver;
  std::optional<std::string> prefix;
  bool require_code = false;
  bool strict = false;
  bool allow_partial = false;
  bool json = false;
};

int run_detect(const Options& options);
int run_inspect(const Options& options);
int run_check(const Options& options);
int run_coverage(const Options& options);
int run_env(const Options& options);

} // namespace cuda_arch
