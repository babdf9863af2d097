// The text of `run`.
#include "report/advice.hpp"
#include "report/problem.hpp"
#include "run/report.hpp"

namespace cuda_arch {
namespace {

constexpr const char* kSilence =
    "nothing was checked: CUDA never started, or the listener never arrived.";
constexpr const char* kSilenceCauses =
    "The listener does not reach a process that loses CUDA_INJECTION64_PATH or "
    "CUDA_ARCH_RUN_RECORDS, as under sudo or in a container.";

std::string fault_headline(const Fault& fault) {
  const std::string tag = " [" + fault.reason + "]";
  if (!fault.gpu)
    return "CUDA cannot start" + tag + ": " + fault.cause + ".";
  const std::string where = " on " + (fault.gpu->capability ? fault.gpu->str() : "the GPU") + tag;
  if (fault.evidence == Evidence::program)
    return "the command cannot start CUDA" + where;
  if (fault.evidence == Evidence::loaded)
    return "a file that was loaded has code that cannot run" + where;
  if (fault.kernels.empty())
    return "device code did not load" + where;
  // Under eager loading, the driver may name a kernel that nobody has launched.
  const bool is_eager = (*fault.processes.begin())->is_eager();
  return short_kernel(fault.kernels.front()) + (is_eager ? " cannot run" : " did not run") + where;
}

std::vector<Row> fault_rows(const Fault& fault) {
  std::vector<Row> rows;
  if (fault.holds)
    rows.push_back({{"  File"}, {shown_path(fault.source.path)}});
  else if (!fault.asked_by.empty())
    rows.push_back({{"  Asked by"}, {shown_path(fault.asked_by)}});
  if (!fault.package.empty())
    rows.push_back({{"  Package"}, {fault.package}});
  if (fault.problem) {
    Problem problem = *fault.problem;
    if (!fault.kernels.empty())
      problem.kernels.clear();
    for (Row& row : problem_rows(fault.file, problem, /*partial=*/false))
      rows.push_back(std::move(row));
  } else if (fault.holds) {
    rows.push_back({{"  Built for"}, {spelled(fault.built_for)}});
  }
  if (fault.holds && !fault.asked_by.empty())
    rows.push_back({{"  Asked by"}, {shown_path(fault.asked_by)}});
  if (!fault.problem || fault.problem->reason != Outcome::not_covered)
    rows.push_back({{"  Cause"}, {fault.cause}});
  if (!fault.holds)
    rows.push_back({{"  Origin"}, {"unknown: " + fault.unknown}});
  for (const std::string& path : fault.suspects)
    rows.push_back({{"  Suspect"}, {shown_path(path) + ", which has code that does not load"}});
  return rows;
}

const char* sentence_for(Doubt doubt) {
  switch (doubt) {
  case Doubt::no_callback:
    return "Drivers before 575 do not report failures, so the files that were loaded were judged "
           "instead, whether or not their kernels were called.";
  case Doubt::unseen_driver:
    return "This driver is newer than any whose log is known, so the files that were loaded were "
           "judged too, whether or not their kernels were called.";
  case Doubt::eager:
    return "Eager loading tries code that is never used, so the files that were loaded were judged "
           "instead; CUDA_MODULE_LOADING=LAZY gives an exact answer.";
  case Doubt::old_runtime:
    return "A library tried code that it may never use, so the files that were loaded were judged "
           "instead.";
  case Doubt::probe:
    return "One of NVIDIA's libraries asked for code that is only for other GPUs, as they do on "
           "purpose.";
  default:
    return "No driver hears of such a failure, so it was judged from the files, whether or not "
           "they tried to use CUDA.";
  }
}

// How files came to be judged, and where a fault may have been missed.
Strings caveats(const Findings& findings) {
  Strings sentences;
  for (const Doubt doubt : findings.doubts)
    sentences.emplace_back(sentence_for(doubt));
  sentences.insert(sentences.end(), findings.gaps.begin(), findings.gaps.end());
  return sentences;
}

// The kernels and files that had no block of their own.
void print_untold(const Findings& findings) {
  Strings kernels;
  Strings files;
  for (const Fault& fault : findings.faults) {
    for (size_t i = 1; i < fault.kernels.size(); ++i)
      kernels.push_back(short_kernel(fault.kernels[i]));
    if (fault.follows)
      files.push_back(fault.source.path.substr(fault.source.path.find_last_of("/\\") + 1));
  }
  if (!kernels.empty())
    print_line("cuda-arch: other kernels that did not load: " + first_few(kernels, "; ") + ".");
  if (!files.empty())
    print_line("cuda-arch: other files that fail in the same way: " + first_few(files) + ".");
}

std::string without_fault(const Findings& findings, size_t processes) {
  const std::string where =
      " in " + std::to_string(processes) + (processes == 1 ? " process" : " processes");
  if (!findings.gaps.empty())
    return "no fault was found" + where + ", but one may have been missed.";
  const bool was_heard = findings.doubts.size() == findings.doubts.count(Doubt::unseen_driver);
  return (was_heard ? "no kernel failed to load" : "no fault was found") + where + ".";
}

} // namespace

void print_fault(const Fault& fault) {
  if (fault.follows)
    return;
  print_line("cuda-arch: " + fault_headline(fault), Colour::red);
  if (fault.gpu)
    print_table(fault_rows(fault));
  if (!fault.remedies.empty())
    print_line("To fix: " + join(fault.remedies, ", or ") + ".");
}

Strings run_notes(const Findings& findings, const std::deque<Process>& processes) {
  Strings all = caveats(findings);
  all.insert(all.end(), findings.notes.begin(), findings.notes.end());
  if (processes.empty() && findings.faults.empty())
    all.emplace_back(kSilenceCauses);
  return all;
}

void print_ending(const Findings& findings, const std::deque<Process>& processes) {
  Strings notes = run_notes(findings, processes);
  if (!findings.faults.empty()) {
    print_untold(findings);
  } else if (processes.empty()) {
    print_line(std::string("cuda-arch: ") + kSilence, Colour::yellow);
  } else {
    Strings line = caveats(findings);
    line.insert(line.begin(), without_fault(findings, processes.size()));
    print_line("cuda-arch: " + join(line, " "),
               findings.gaps.empty() ? Colour::plain : Colour::yellow);
    notes = findings.notes;
  }
  for (const std::string& note : notes)
    print_line("Note: " + note);
}

} // namespace cuda_arch
