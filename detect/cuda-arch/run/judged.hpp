// Judging files, for where the driver's log cannot be relied on.
#pragma once

#include "run/inquiry.hpp"

namespace cuda_arch {

// Whether its files must be looked at even if its log has no failure.
bool needs_judging(const Process& process);

class FileJudge {
public:
  explicit FileJudge(Inquiry& shared) : inquiry(shared) {}

  // Judges the files that it has not judged yet. Without a doubt, only their CUDA runtimes count.
  void judge(const Process& process, std::optional<Doubt> doubt);
  // The same, with the doubt that there is about the process.
  void judge(const Process& process);

  // A log without the line that we know is no proof that CUDA started. Where no process was seen
  // to use a GPU, this tries it.
  void try_starts(const std::deque<Process>& processes);

  // For when no listener arrived. A program that cannot start CUDA never loads one.
  void judge_program(const std::string& path);

private:
  Inquiry& inquiry;
  std::set<std::tuple<LoadedFile, std::string, bool>> done; // with the GPUs, and whether in full

  void add_start_fault(const Process& process, const Detected& machine);
  void add_if_stopped(Fault fault, const Judgement& judgement, const Gpu& gpu);
  void add_faults(const Survey& survey, const File& file, const Fault& base, bool in_full);
};

} // namespace cuda_arch
