// The command line, and the GPUs and files that it names. Misuse throws.
#pragma once

#include "verdict/survey.hpp"

namespace cuda_arch {

struct Options {
  Strings paths;
  Strings gpus;
  Strings machines;
  Strings excludes;
  Strings command; // all after --
  std::optional<std::string> driver;
  std::optional<std::string> prefix;
  std::optional<std::string> report_file;
  bool stop = false;
  bool require_code = false;
  bool strict = false;
  bool allow_partial = false;
  bool json = false;
};

// That of --driver, if any.
Driver declared_driver(const Options& options);
// Those of --gpu and --machine.
Gpus declared_gpus(const Options& options, const Driver& driver);
// The same, or else this machine's. An error says what a GPU is needed for.
Gpus wanted_gpus(const Options& options, const std::string& purpose = "to check against");

// Judges the paths, under the options that make a gate of it.
Survey read_paths(const Options& options, const Gpus& gpus, Follow follow);

} // namespace cuda_arch
