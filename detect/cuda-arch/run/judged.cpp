#include "run/judged.hpp"

#include "base/terminal.hpp"
#include "gpu/table.hpp"
#include "run/listener/process.hpp"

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
bool has_newer_runtimes(const Process& process) {
  return process.cuda.major < toolkits().rbegin()->first.major;
}

const Problem* driver_too_old(const Judgement& judgement) {
  for (const Problem& problem : judgement.problems)
    if (judgement.verdict == Verdict::fails && problem.reason == Outcome::driver_too_old)
      return &problem;
  return nullptr;
}

Survey survey_loaded(const Strings& paths, const Gpus& gpus, bool in_full) {
  Survey found = survey_found(in_full ? paths : Strings(), gpus, without_progress);
  std::set<std::string> rest(paths.begin(), paths.end());
  for (const File& file : found.files)
    rest.erase(file.path);
  for (File& file : with_newer_runtime({rest.begin(), rest.end()}, gpus, without_progress))
    found.files.push_back(std::move(file));
  return found;
}

} // namespace

bool needs_judging(const Process& process) {
  return doubt_about(process) || has_newer_runtimes(process);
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
    Fault fault = start_fault(inquiry.machine(process));
    fault.evidence = base.evidence;
    fault.processes = base.processes;
    findings.add(std::move(fault));
    return;
  }
  if (doubt)
    findings.doubts.insert(*doubt);

  std::string machine = process.cuda.str();
  for (const Gpu& gpu : gpus)
    machine += gpu.str();
  std::map<std::string, LoadedFile> files;
  Strings paths;
  for (const LoadedFile& file : process.files) {
    if (!done.emplace(file, machine, doubt.has_value()).second)
      continue;
    if (is_unchanged(file))
      files[paths.emplace_back(file.path)] = file;
    else if (doubt && !starts_with(file.path, "/dev/") && !starts_with(file.path, "/memfd:"))
      add_once(findings.notes, "Not judged, as it was removed or changed: " + file.path);
  }

  const Survey found = survey_loaded(paths, gpus, doubt.has_value());
  for (const File& file : found.files)
    if (const auto loaded = files.find(file.path); loaded != files.end()) {
      base.source = loaded->second;
      add_faults(found, file, base, doubt.has_value());
    }
  for (const std::vector<Unreadable>* list : {&found.errors, &found.unread})
    for (const Unreadable& file : *list)
      add_once(findings.notes, "Not judged: " + file.path + ": " + file.cause);
}

void FileJudge::add_faults(const Survey& survey, const File& file, const Fault& base,
                           bool in_full) {
  for (size_t i = 0; i < survey.gpus.size(); ++i) {
    const Gpu& gpu = survey.gpus[i];
    const Problem* problem = driver_too_old(file.judgements[i]);
    if (in_full && survey.refuses(file, file.judgements[i]))
      problem = &main_problem(file, gpu, i);
    if (!problem || inquiry.findings.blames(base.source, gpu))
      continue;
    Fault fault = base;
    fault.file = file;
    const Owner owner = inquiry.explain_problem(fault, *problem, gpu);
    if (!owner.is_optional)
      inquiry.findings.add(std::move(fault));
    else if (!owner.is_excused)
      add_once(inquiry.findings.notes,
               file.path + " does not load on " + gpu.str() + ", but looks meant for other GPUs.");
  }
}

void FileJudge::judge_program(const std::string& path) {
  const auto has_code = [](const File& file) { return file.fatbins != 0; };
  const std::vector<File> files = survey({path}, {}, Follow::libraries, without_progress).files;
  if (std::none_of(files.begin(), files.end(), has_code))
    return;
  const Detected machine = detect();
  Fault base;
  base.evidence = Evidence::program;
  Gpus gpus;
  for (const Gpu& gpu : machine.gpus)
    add_gpu(gpus, gpu);
  if (gpus.empty()) // the runtime is held against the driver all the same
    gpus = {make_gpu("", 0, machine.driver)};
  const Survey found = survey({path}, gpus, Follow::libraries, without_progress);
  if (machine.gpus.empty()) {
    const auto is_too_new = [](const File& file) {
      return driver_too_old(file.judgements.front());
    };
    // Otherwise the driver would have let the listener in, had the program tried to start it.
    if (machine.broken || !machine.driver.cuda ||
        std::any_of(found.files.begin(), found.files.end(), is_too_new)) {
      Fault fault = start_fault(machine);
      fault.evidence = base.evidence;
      inquiry.findings.add(std::move(fault));
    }
    return;
  }
  for (const File& file : found.files) {
    base.source = {file.path, listener::stamp_of(file.path.c_str())};
    add_faults(found, file, base, /*in_full=*/false);
  }
  if (inquiry.findings.faults.empty() && found.exit_code() == 1)
    inquiry.findings.notes.push_back("Some of its code would not load here; see: cuda-arch check " +
                                     shell_word(path));
}

} // namespace cuda_arch
