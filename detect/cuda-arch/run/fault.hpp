// What a run has found.
#pragma once

#include "run/processes.hpp"
#include "verdict/survey.hpp"

namespace cuda_arch {

enum class Evidence {
  log,     // the driver said so
  loaded,  // a file that a process had loaded was judged
  program, // CUDA never started, and the command's own program was judged
};

struct Fault {
  Evidence evidence = Evidence::log;
  std::string reason; // a tag of docs/troubleshooting.md
  std::string cause;
  int error = 0;          // the driver's
  std::optional<Gpu> gpu; // none if the driver does not start
  Strings kernels;        // that were asked for, demangled

  LoadedFile source;    // that holds the code, or else that asked for it; may be empty
  bool holds = false;   // which of the two
  std::string asked_by; // unless that holds the code
  std::string unknown;  // why no file is known to hold it
  File file;
  std::string package;
  List built_for;
  std::optional<Problem> problem; // if `check` has one
  Strings suspects;               // other files that could hold the code
  Strings remedies;               // the easiest first

  std::set<const Process*> processes;
  bool follows = false; // from the same cause as an earlier one, and so is only mentioned
};

// Why the files of a process are judged.
enum class Doubt { no_callback, unseen_driver, eager, old_runtime, new_runtime, probe };

struct Findings {
  std::vector<Fault> faults;
  std::set<Doubt> doubts;
  Strings gaps; // where a fault may have been missed
  Strings notes;

  // One that is known only adds its kernel and its process.
  void add(Fault fault);
  bool blames(const LoadedFile& file, const Gpu& gpu) const;
};

} // namespace cuda_arch
