// The text of `run`.
#include "report/advice.hpp"
#include "report/problem.hpp"
#include "run/report.hpp"

namespace cuda_arch {
namespace {

constexpr const char* kSilence =
    "nothing was checked: CUDA never started, or the listener never arrived.";
constexpr const char* kSilenceCauses =
    "The listener needs CUDA_INJECTION64_PATH and CUDA_ARCH_RUN_RECORDS to reach the process, and "
    "a "
    "driver that suits its CUDA runtime. `cuda-arch check` and `env` need neither.";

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
  if (!fault.source.path.empty())
    rows.push_back({{fault.holds ? "  File" : "  Asked by"}, {shown_path(fault.source.path)}});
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
    return "This driver does not report failures, as those from 575 do, so the files that were "
           "loaded were judged instead.";
  case Doubt::unseen_driver:
    return "This driver is newer than any whose log is known, so the files that were loaded were "
           "judged too.";
  case Doubt::eager:
    return "Eager loading tries code that is never used, so the files that were loaded were judged "
           "instead; CUDA_MODULE_LOADING=LAZY gives an exact answer.";
  default:
    return "A library tried code that it may never use, so the files that were loaded were judged "
           "instead.";
  }
}

Strings methods(const Findings& findings) {
  Strings sentences;
  for (const Doubt doubt : findings.doubts)
    sentences.emplace_back(sentence_for(doubt));
  return sentences;
}

} // namespace

void print_fault(const Fault& fault) {
  print_line("cuda-arch: " + fault_headline(fault), Colour::red);
  if (fault.gpu)
    print_table(fault_rows(fault));
  if (!fault.remedies.empty())
    print_line("To fix: " + join(fault.remedies, ", or ") + ".");
}

Strings run_notes(const Findings& findings, const std::deque<Process>& processes) {
  Strings all = methods(findings);
  if (processes.empty() && findings.faults.empty())
    all.emplace_back(kSilenceCauses);
  all.insert(all.end(), findings.notes.begin(), findings.notes.end());
  return all;
}

void print_ending(const Findings& findings, const std::deque<Process>& processes) {
  Strings notes = run_notes(findings, processes);
  if (findings.faults.empty() && processes.empty()) {
    print_line(std::string("cuda-arch: ") + kSilence, Colour::yellow);
  } else if (findings.faults.empty()) {
    const bool was_heard = findings.doubts.size() == findings.doubts.count(Doubt::unseen_driver);
    Strings line = methods(findings);
    line.insert(line.begin(), (was_heard ? "no kernel failed to load in " : "no file fails in ") +
                                  std::to_string(processes.size()) +
                                  (processes.size() == 1 ? " process." : " processes."));
    print_line("cuda-arch: " + join(line, " "));
    notes = findings.notes;
  }
  for (const std::string& note : notes)
    print_line("Note: " + note);
}

} // namespace cuda_arch
