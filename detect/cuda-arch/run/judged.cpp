#include "run/judged.hpp"

#include "base/terminal.hpp"
#include "gpu/table.hpp"
#include "run/errors.hpp"
#include "run/listener/process.hpp"
#include "verdict/vendor.hpp"

namespace cuda_arch {
namespace {

void without_progress(size_t /*done*/, size_t /*total*/) {}

std::optional<Doubt> doubt_about(const Process& process) {
  if (!process.has_callback)
    return Doubt::no_callback;
  if (process.has_unseen_driver())
    return Doubt::unseen_driver;
  return process.is_eager() ? std::optional(Doubt::eager) : std::nullopt;
}

// A runtime that is too new gives error 35 by itself, and the driver never hears of it.
bool has_newer_runtimes(Version driver) {
  return driver.major < toolkits().rbegin()->first.major;
}

const Problem* driver_too_old(const Judgement& judgement) {
  for (const Problem& problem : judgement.problems)
    if (judgement.verdict == Verdict::fails && problem.reason == Outcome::driver_too_old)
      return &problem;
  return nullptr;
}

// What on this machine would keep a program from getting as far as the listener, or nothing.
std::string what_stops_unheard(const Detected& machine) {
  const Version cuda = machine.driver.cuda;
  if (machine.gpus.empty())
    return "CUDA could not have started here: " + machine.problem + ".";
  if (!cuda || !has_newer_runtimes(cuda))
    return {};
  return "The driver is for CUDA " + cuda.str() + ", so code from CUDA " +
         std::to_string(cuda.major + 1) +
         " or later stops unheard, with error 35. `cuda-arch check` and `env` find such code.";
}

Survey survey_loaded(const Strings& paths, const Gpus& gpus, bool in_full) {
  Survey found = survey_found(in_full ? paths : Strings(), gpus, without_progress);
  std::set<std::string> rest(paths.begin(), paths.end());
  for (const File& file : found.files)
    rest.erase(file.path);
  for (File& file : with_newer_runtime({rest.begin(), rest.end()}, gpus, without_progress))
    found.files.push_back(std::move(file));
  // The first is told in full, so let that be the one that the user knows.
  std::stable_sort(found.files.begin(), found.files.end(), [](const File& a, const File& b) {
    return std::pair(!is_nvidias(a.path), a.fatbins) > std::pair(!is_nvidias(b.path), b.fatbins);
  });
  return found;
}

} // namespace

bool needs_judging(const Process& process) {
  return doubt_about(process) || has_newer_runtimes(process.cuda);
}

void FileJudge::judge(const Process& process) {
  if (needs_judging(process))
    judge(process, doubt_about(process));
}

void FileJudge::judge(const Process& process, std::optional<Doubt> doubt) {
  Findings& findings = inquiry.findings;
  const Gpus gpus = inquiry.gpus(process);
  Fault base;
  base.evidence = Evidence::loaded;
  base.processes = {&process};
  if (gpus.empty()) {
    add_start_fault(process, inquiry.machine(process));
    return;
  }
  if (doubt)
    findings.doubts.insert(*doubt);
  if (doubt && process.files.empty()) // as without /proc
    add_once(findings.gaps, "The files of a process could not be listed.");

  std::string machine = process.cuda.str();
  for (const Gpu& gpu : gpus)
    machine += gpu.str();
  for (const auto& [name, value] : process.settings)
    machine.append(name).append(value);
  std::map<std::string, LoadedFile> files;
  Strings paths;
  for (const LoadedFile& file : process.files) {
    if (!done.emplace(file, machine, doubt.has_value()).second)
      continue;
    if (is_unchanged(file))
      files[paths.emplace_back(file.path)] = file;
    else if (doubt && !starts_with(file.path, "/dev/") && !starts_with(file.path, "/memfd:"))
      add_once(findings.gaps, file.path + " was removed or changed before it could be judged.");
  }

  const Survey found = survey_loaded(paths, gpus, doubt.has_value());
  for (const File& file : found.files)
    if (const auto loaded = files.find(file.path); loaded != files.end()) {
      base.source = loaded->second;
      add_faults(found, file, base, doubt.has_value());
    }
  for (const std::vector<Unreadable>* list : {&found.errors, &found.unread})
    for (const Unreadable& file : *list)
      add_once(findings.gaps, file.path + " could not be judged: " + file.cause + ".");
}

void FileJudge::add_faults(const Survey& survey, const File& file, const Fault& base,
                           bool in_full) {
  for (size_t i = 0; i < survey.gpus.size(); ++i) {
    const Gpu& gpu = survey.gpus[i];
    const Problem* problem = driver_too_old(file.judgements[i]);
    if (in_full && survey.refuses(file, file.judgements[i]))
      problem = &main_problem(file, gpu, i);
    if (inquiry.findings.blames(base.source, gpu))
      continue;
    Fault fault = base;
    fault.file = file;
    if (!problem) {
      if (in_full)
        add_if_stopped(std::move(fault), file.judgements[i], gpu);
      continue;
    }
    if (!in_full)
      inquiry.findings.doubts.insert(Doubt::new_runtime);
    const Owner owner = inquiry.explain_problem(fault, *problem, gpu);
    if (!owner.is_optional)
      inquiry.findings.add(std::move(fault));
    else if (!owner.is_excused)
      add_once(inquiry.findings.notes,
               file.path + " does not load on " + gpu.str() + ", but looks meant for other GPUs.");
  }
}

// NVIDIA's libraries have kernels in all forms, and choose among them.
void FileJudge::add_if_stopped(Fault fault, const Judgement& judgement, const Gpu& gpu) {
  const Process& process = **fault.processes.begin();
  if (is_nvidias(fault.file.path) || !is_stopped_by_setting(process, fault.file, judgement, gpu))
    return;
  fault.gpu = gpu;
  fault.holds = true;
  for (const auto& [code, count] : fault.file.images)
    fault.built_for.insert(code);
  fault.package = inquiry.owners.find(fault.file.path, &process, gpu, nullptr).package;
  explain_error(fault, process, gpu);
  inquiry.findings.add(std::move(fault));
}

void FileJudge::add_start_fault(const Process& process, const Detected& machine) {
  Fault fault = start_fault(machine);
  fault.evidence = Evidence::loaded;
  fault.processes = {&process};
  inquiry.findings.add(std::move(fault));
}

void FileJudge::try_starts(const std::deque<Process>& processes) {
  std::set<std::pair<std::string, std::map<std::string, std::string>>> settled;
  for (const Process& process : processes)
    if (process.has_used_gpu || !process.has_started)
      settled.emplace(process.driver, process.settings);
  for (const Process& process : processes)
    if (!settled.count({process.driver, process.settings}))
      if (const Detected& machine = inquiry.machine(process, 0, true); machine.gpus.empty())
        add_start_fault(process, machine);
}

void FileJudge::judge_program(const std::string& path) {
  const auto has_code = [](const File& file) { return file.fatbins != 0; };
  const std::vector<File> files = survey({path}, {}, Follow::libraries, without_progress).files;
  const Detected machine = detect();
  // Without a GPU, a program may be asked only for its help, or for what it does on the CPU.
  if (machine.gpus.empty() || std::none_of(files.begin(), files.end(), has_code)) {
    if (const std::string obstacle = what_stops_unheard(machine); !obstacle.empty())
      inquiry.findings.notes.push_back(obstacle);
    return;
  }
  Fault base;
  base.evidence = Evidence::program;
  Gpus gpus;
  for (const Gpu& gpu : machine.gpus)
    add_gpu(gpus, gpu);
  const Survey found = survey({path}, gpus, Follow::libraries, without_progress);
  for (const File& file : found.files) {
    base.source = {file.path, listener::stamp_of(file.path.c_str())};
    add_faults(found, file, base, /*in_full=*/false);
  }
  if (inquiry.findings.faults.empty() && found.exit_code() == 1)
    inquiry.findings.notes.push_back("Some of its code would not load here; see: cuda-arch check " +
                                     shell_word(path));
}

} // namespace cuda_arch
