// What the explanations of one run share. Nothing is looked at until a fault asks for it.
#pragma once

#include "gpu/detect.hpp"
#include "run/fault.hpp"
#include "run/owners.hpp"
#include "verdict/blame.hpp"

namespace cuda_arch {

class Inquiry {
public:
  explicit Inquiry(const std::string& program) : owners(program) {}

  Findings findings;
  Owners owners;

  // As the process saw it. Unless it `tries_start`, it may list GPUs on which cuInit fails.
  const Detected& machine(const Process& process, int start_error = 0, bool tries_start = false);
  // One of each kind that it can see, with the driver that it has loaded.
  Gpus gpus(const Process& process);
  // Opens the file now, as a script may be about to remove it. Nothing if that is too late.
  const std::optional<Source>& hold(const LoadedFile& file);
  // Closes all files if many are open, as a test suite can have a thousand that fail.
  void limit_open_files();
  // Null unless the file can be read, and is still the one that was loaded.
  Suspect* suspect(const LoadedFile& file, const Gpu& gpu);

  // Fills in what `check` and `env` say of a problem in `fault.source`. Returns its owner.
  Owner explain_problem(Fault& fault, const Problem& problem, const Gpu& gpu);

private:
  std::map<std::tuple<std::string, std::optional<std::string>, int, bool>, Detected> machines;
  std::map<LoadedFile, std::optional<Source>> held;
  std::map<std::pair<LoadedFile, int>, std::unique_ptr<Suspect>> suspects;
};

bool is_unchanged(const LoadedFile& file);

// That CUDA cannot start on a machine without GPUs.
Fault start_fault(const Detected& machine);

} // namespace cuda_arch
