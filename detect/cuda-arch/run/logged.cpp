#include "run/logged.hpp"

#include "binary/runtime.hpp"
#include "report/advice.hpp"
#include "report/remedies.hpp"
#include "run/errors.hpp"
#include "run/listener/log_lines.hpp"
#include "verdict/explain.hpp"
#include "verdict/vendor.hpp"

namespace cuda_arch {
namespace {

// An earlier runtime loads all of its code when it starts.
constexpr Version kFirstLazyRuntime{11, 7};

// A name that was cut may fit several instances of a template.
std::string common_start(const std::set<std::string>& mangled) {
  std::string start = demangle(*mangled.begin());
  for (const std::string& each : mangled) {
    const std::string name = demangle(each);
    start.erase(std::mismatch(start.begin(), start.end(), name.begin(), name.end()).first,
                start.end());
  }
  return mangled.size() > 1 ? start + "..." : start;
}

using Among = decltype(&Suspect::failing);

struct Culprit {
  LoadedFile source;
  Gpu gpu;
  Suspect* suspect;
  Blame blame;
};

class Explanation {
public:
  Explanation(const LoggedFailure& logged, Inquiry& shared)
      : failure(logged), process(*logged.process), inquiry(shared),
        sought{logged.kernel, logged.is_cut, listener::wants_variable(logged.call.c_str()),
               listener::takes_code(logged.call.c_str())} {}

  // Under eager loading, most failures are known not to count without opening a file.
  bool is_eager_noise() const {
    const bool by_setting = failure.error && is_due_to_jit(process, failure.error);
    return process.is_eager() && !sought.as_data &&
           (is_from_nvidia() || (sought.kernel.empty() && !by_setting));
  }

  void find_culprit() {
    inquiry.limit_open_files();
    if (failure.asker)
      inquiry.hold(*failure.asker);
    // Without the GPU in the log, those on which the process has failed before are the likeliest.
    for (const Gpu& gpu : inquiry.gpus(process))
      if (!failure.capability || gpu.capability == failure.capability)
        gpus.insert(has_failed_on(gpu) ? gpus.begin() : gpus.end(), gpu);
    if (gpus.empty())
      gpus = {make_gpu("", failure.capability, Driver{process.cuda, ""})};

    // A setting can keep any code from loading, so what fails by the rule may be beside the point.
    if (is_due_to_jit(process, failure.error) && search(&Suspect::loading))
      return;
    if (!search(&Suspect::failing) && failure.asker && !sought.kernel.empty())
      holds(*failure.asker, &Suspect::loading);
  }

  // NVIDIA's libraries find out by asking which of their specialised kernels the GPU has.
  bool is_nvidias_probe() {
    if (!culprit || !culprit->blame.problem || !is_nvidias(culprit->source.path) ||
        culprit->suspect->is_refused())
      return false;
    const List list = built_for(*culprit->blame.problem);
    return std::all_of(list.begin(), list.end(), [&](const Code& code) {
      return !fits(code, culprit->gpu.capability) &&
             (code.variant != Variant::plain || code.capability > culprit->gpu.capability);
    });
  }

  // Whether the driver may have tried the code although nobody wanted it.
  std::optional<Doubt> doubt() {
    if (process.is_eager() && culprit && culprit->blame.problem)
      return is_needed_code() ? std::nullopt : std::optional(Doubt::eager);
    if (process.is_eager() && !culprit && failure.error == listener::kNotFound)
      return Doubt::eager;
    if (failure.error || !sought.kernel.empty() || !failure.asker)
      return std::nullopt;
    const Version runtime = runtime_of(*failure.asker);
    const bool is_early = is_from_nvidia() || (runtime && runtime < kFirstLazyRuntime);
    return is_early ? std::optional(Doubt::old_runtime) : std::nullopt;
  }

  Fault fault() {
    Fault fault;
    fault.error = failure.error;
    fault.processes = {&process};
    if (failure.asker && !(culprit && culprit->source == *failure.asker))
      fault.asked_by = failure.asker->path;
    if (culprit && !culprit->blame.kernels.empty())
      fault.kernels = {common_start(culprit->blame.kernels)};
    else if (!sought.kernel.empty())
      fault.kernels = {sought.is_cut ? sought.kernel + "..." : demangle(sought.kernel)};
    fault.source = culprit ? culprit->source : failure.asker.value_or(LoadedFile());
    fault.file.path = fault.source.path;
    const Gpu& gpu = culprit ? culprit->gpu : gpus.front();
    if (culprit)
      fault.file.format = culprit->suspect->file().format;
    if (culprit && culprit->blame.problem) {
      inquiry.explain_problem(fault, *culprit->blame.problem, gpu);
      return fault;
    }

    fault.gpu = gpu;
    fault.holds = culprit.has_value();
    if (!fault.source.path.empty())
      fault.package = inquiry.owners.find(fault.source.path, &process, gpu, nullptr).package;
    explain_error(fault, process, gpu);
    if (!culprit)
      fault.unknown = why_unknown(gpu);
    if (!culprit && sought.kernel.empty() && !sought.as_data)
      fault.suspects = others_that_fail(gpu);
    if (culprit)
      fault.built_for = culprit->blame.list;
    if (culprit && culprit->blame.needs_jit && fault.package.empty())
      fault.remedies.push_back(rebuild({gpu}));
    return fault;
  }

private:
  const LoggedFailure& failure;
  const Process& process;
  Inquiry& inquiry;
  Sought sought;
  Gpus gpus;
  std::optional<Culprit> culprit;
  bool has_failed_to_read = false;

  bool is_from_nvidia() const { return failure.asker && is_nvidias(failure.asker->path); }

  bool has_failed_on(const Gpu& gpu) const {
    const std::vector<Fault>& faults = inquiry.findings.faults;
    return std::any_of(faults.begin(), faults.end(), [&](const Fault& fault) {
      return fault.processes.count(&process) && fault.gpu &&
             fault.gpu->capability == gpu.capability;
    });
  }

  std::optional<Blame> ask(Suspect* suspect, Among among) {
    try {
      return suspect ? (suspect->*among)(sought) : std::nullopt;
    } catch (const Error& error) {
      has_failed_to_read = true;
      add_once(inquiry.findings.notes, "Not read: " + suspect->file().path + ": " + error.what());
      return std::nullopt;
    }
  }

  bool holds(const LoadedFile& file, Among among) {
    for (const Gpu& gpu : gpus) {
      Suspect* suspect = gpu.capability ? inquiry.suspect(file, gpu) : nullptr;
      if (std::optional<Blame> blame = ask(suspect, among)) {
        culprit = {file, gpu, suspect, std::move(*blame)};
        return true;
      }
    }
    return false;
  }

  // A program can also launch the kernel of a library, given its address.
  bool search(Among among) {
    const auto has_it = [&](const LoadedFile& file) {
      return !is_nvidias(file.path) && holds(file, among);
    };
    if (failure.asker && holds(*failure.asker, among))
      return true;
    const bool may_be_askers =
        failure.asker && (has_failed_to_read || !inquiry.suspect(*failure.asker, gpus.front()));
    return !sought.kernel.empty() && !may_be_askers &&
           std::any_of(process.files.begin(), process.files.end(), has_it);
  }

  std::string why_unknown(const Gpu& gpu) {
    if (!failure.asker)
      return "the driver's report came with no caller";
    if (!inquiry.hold(*failure.asker) && !is_unchanged(*failure.asker))
      return "the file that asked was removed or changed since it was loaded";
    if (!inquiry.suspect(*failure.asker, gpu) || has_failed_to_read)
      return "a file could not be read; cuda-arch check says why";
    return "the file that asked holds no such code. It may be compiled at run time, or come from "
           "another file";
  }

  Strings others_that_fail(const Gpu& gpu) {
    Strings paths;
    for (const LoadedFile& file : process.files)
      if (Suspect* suspect = is_nvidias(file.path) ? nullptr : inquiry.suspect(file, gpu))
        if (ask(suspect, &Suspect::failing) && suspect->is_refused())
          paths.push_back(file.path);
    return paths;
  }

  bool is_needed_code() {
    return culprit && culprit->suspect->is_refused() &&
           !inquiry.owners.find(culprit->source.path, &process, culprit->gpu, nullptr).is_optional;
  }

  // The name of a shared runtime has only its major version, so the code's toolkit says more.
  Version runtime_of(const LoadedFile& asker) {
    if (culprit && culprit->blame.problem)
      return culprit->blame.problem->toolkit;
    const Suspect* suspect = inquiry.suspect(asker, gpus.front());
    const std::optional<Source>& source = inquiry.hold(asker);
    return suspect && source ? linked_runtime({asker.path, suspect->file().format, *source, {}})
                             : Version();
  }
};

} // namespace

void explain_logged(const LoggedFailure& failure, Inquiry& inquiry, FileJudge& files) {
  Process& process = *failure.process;
  if (listener::is_start(failure.call.c_str())) {
    Fault fault = start_fault(inquiry.machine(process, failure.error));
    fault.error = failure.error;
    fault.processes = {&process};
    inquiry.findings.add(std::move(fault));
    process.has_started = false;
    return;
  }
  Explanation explanation(failure, inquiry);
  if (explanation.is_eager_noise()) {
    files.judge(process, Doubt::eager);
    return;
  }
  explanation.find_culprit();
  if (const std::optional<Doubt> doubt = explanation.doubt())
    files.judge(process, doubt);
  else if (explanation.is_nvidias_probe())
    inquiry.findings.doubts.insert(Doubt::probe);
  else
    inquiry.findings.add(explanation.fault());
}

} // namespace cuda_arch
