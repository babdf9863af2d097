#include "report/env_advice.hpp"

#include <algorithm>

#include "env/metadata.hpp"
#include "machine/table.hpp"
#include "report/advice.hpp"
#include "report/terminal.hpp"
#include "verdict/cpu.hpp"

namespace cuda_arch {
namespace {

// "5.0 6.0 9.0a", which is what people know of their GPU. A variant adds nothing to its plain code.
std::string capabilities_in(const std::set<Code>& list) {
  std::map<int, Variant> widest;
  for (const Code& code : list) {
    Variant& variant = widest.try_emplace(code.capability, code.variant).first->second;
    variant = std::min(variant, code.variant);
  }
  Strings names;
  for (const auto& [capability, variant] : widest)
    names.push_back(
        dotted(capability) +
        std::string(trim(Code{Kind::sass, capability, variant}.target(), "0123456789")));
  return join(names, " ");
}

// Of a file that loads in part, only the commonest list is to blame.
std::string why(const Judgement& judgement, const Gpu& gpu) {
  const Problem& problem = judgement.problems.back();
  if (problem.reason != Outcome::not_covered)
    return cause(problem, gpu);
  const bool whole = judgement.verdict == Verdict::fails;
  return cause(problem, gpu) + "; built for " +
         capabilities_in(whole ? built_for(problem) : problem.groups.front().list);
}

// Whether the trouble lies in the CUDA version that it was built with.
bool needs_other_cuda(const Problem& problem, const Gpu& gpu) {
  const Capability& capability = facts(gpu.capability);
  return problem.reason != Outcome::not_covered || !problem.toolkit ||
         problem.toolkit < capability.first ||
         (capability.last && problem.toolkit > capability.last);
}

// The CUDA versions whose builds can suit. PTX is no use from after the driver.
std::vector<Version> wanted_toolkits(const Problem& problem, const Gpu& gpu) {
  std::vector<Version> wanted = suitable_toolkits(gpu);
  if (problem.reason == Outcome::ptx_too_new)
    wanted.erase(std::upper_bound(wanted.begin(), wanted.end(), gpu.driver.cuda), wanted.end());
  return wanted;
}

bool is_open_ended(const std::vector<Version>& wanted) {
  return wanted.back() >= toolkits().rbegin()->first;
}

// What to ask for, as in "a build for CUDA 12.8 or later".
std::string other_build(const Problem& problem, const Gpu& gpu) {
  if (!needs_other_cuda(problem, gpu)) {
    const bool too_old = gpu.capability < built_for(problem).begin()->capability;
    return "a build that includes " + dotted(gpu.capability) + ", which this one for CUDA " +
           problem.toolkit.str() + " leaves out" +
           (too_old ? " (an older release, or one for an older CUDA)" : "");
  }
  const std::vector<Version> wanted = wanted_toolkits(problem, gpu);
  if (wanted.empty())
    return "a build for " + toolkit_range(gpu);
  if (is_open_ended(wanted))
    return "a build for CUDA " + wanted.front().str() + " or later";
  if (wanted.back().major - wanted.front().major > 1)
    return "a build for CUDA " + wanted.back().str() + " or older";
  return "a build for CUDA " + wanted.front().str() +
         (wanted.size() > 1 ? " to " + wanted.back().str() : "");
}

const Build* suitable_build(const Installed& installed, const File& file, const Gpu& gpu) {
  const Version python = Version::parse(installed.package.python);
  const std::vector<Version> suitable = suitable_toolkits(gpu);
  if (file.format != Format::elf || file.cpu != kIntel)
    return nullptr;
  for (const Build& build : installed.facts().builds) {
    const bool loads = std::any_of(build.sass.begin(), build.sass.end(), [&](int capability) {
      return fits({Kind::sass, capability}, gpu.capability);
    });
    if (loads && std::binary_search(suitable.begin(), suitable.end(), build.cuda) &&
        (!python || (python >= build.first_python && build.last_python >= python)))
      return &build;
  }
  return nullptr;
}

// Only names from the table go into a command.
std::string install(const Installed& installed, const File& file, const Problem& problem,
                    const Gpu& gpu) {
  std::string way = "install " + other_build(problem, gpu);
  const std::string run = way + ". In this environment, run: ";
  const std::vector<Version> wanted = wanted_toolkits(problem, gpu);
  const bool by_cuda = !wanted.empty() && needs_other_cuda(problem, gpu);
  if (installed.package.installer == Installer::conda)
    return by_cuda ? run + "conda install -c conda-forge \"cuda-version>=" + wanted.front().str() +
                         (is_open_ended(wanted) ? "" : ",<=" + wanted.back().str()) + "\""
                   : way;
  const std::string pip = installed.package.installer == Installer::uv ? "uv pip" : "pip";
  if (const Build* build = suitable_build(installed, file, gpu))
    return run + pip + " install " + build->install;
  const std::map<int, std::string>& majors = installed.facts().majors;
  const auto other = by_cuda ? majors.find(wanted.back().major) : majors.end();
  if (other == majors.end())
    return way;
  return (other->first == problem.toolkit.major ? "" : "uninstall it, and ") + run + pip +
         " install --upgrade \"" + other->second + "\"";
}

std::string source_build(const Installed& installed, const Gpu& gpu) {
  std::string setting = installed.facts().setting;
  for (const std::string& need : installed.package.needs)
    if (setting.empty() && known(need).setting_for_dependents)
      setting = known(need).setting;
  if (setting.empty())
    setting =
        "CUDAARCHS={86} if it uses CMake, or TORCH_CUDA_ARCH_LIST={8.6} if it extends PyTorch";
  const int own = facts(gpu.capability).builds_as;
  const int capability = own ? own : gpu.capability;
  setting = replace_all(setting, "{86}", std::to_string(capability));
  return "using " + toolkit_range(gpu) + ", with " +
         replace_all(setting, "{8.6}", dotted(capability));
}

void add_compiler_notes(Strings& all, const Environment& environment, const Gpu& gpu) {
  const Capability& capability = facts(gpu.capability);
  for (const Nvrtc& nvrtc : environment.compilers) {
    const std::string subject =
        "The run-time compiler, NVRTC " + nvrtc.version.str() + " in " + nvrtc.package + ", ";
    if (nvrtc.version < capability.first)
      add_once(all, subject + "is older than " + gpu.str() + ", which needs " +
                        capability.first.str() +
                        ". Kernels that are compiled as they run may fail.");
    else if (capability.last && nvrtc.version > capability.last)
      add_once(all, subject + "no longer compiles for " + gpu.str() + "; the last that does is " +
                        capability.last.str() + ".");
  }
}

void add_package_notes(Strings& all, const Environment& environment, const Package& package) {
  if (known(package.name).uses_nvrtc && environment.compilers.empty())
    add_once(all, package.str() + " compiles kernels as it runs, with an NVRTC from outside the "
                                  "environment, which was not checked.");
  if (!package.missing.empty())
    all.push_back(package.str() + " lacks " + counted(package.missing.size(), "file") +
                  " that it installed, such as " + file_name(package.missing.front()) +
                  ". If you did not remove " + (package.missing.size() > 1 ? "them" : "it") +
                  ", install the package again.");
}

} // namespace

std::string remark(const Environment& environment, const Installed& installed, size_t index) {
  const Standing& standing = installed.standings[index];
  const Known& known = installed.facts();
  if (!standing.culprit)
    return standing.verdict == Verdict::jit ? "compiled from PTX at first use" : "";
  const File& file = installed.files[*standing.culprit];
  const Problem& problem = file.judgements[index].problems.back();
  const Gpu& gpu = environment.survey.gpus[index];
  std::string reason = why(file.judgements[index], gpu);
  if (standing.verdict == Verdict::fails)
    return reason;
  if (known.optional && standing.failing)
    return "optional; " + reason;
  if (known.nvidia && !standing.failing && file.predates(gpu))
    return "it is older than the GPU, and some of its kernels do not load";
  if (standing.excused)
    return "as is normal: it chooses its kernels by GPU";
  if (!known.remark.empty())
    return known.remark;
  if (!standing.failing)
    return file_name(file.path) + ", in " + std::to_string(problem.fatbins) + " of " +
           counted(file.fatbins, "fatbin") + ": " + reason;
  return file_name(file.path) +
         (standing.failing > 1 ? " and " + std::to_string(standing.failing - 1) + " more" : "") +
         (standing.mostly_fails ? ", most of its code" : "") + ": " + reason;
}

Strings remedies(const Environment& environment, const Installed& installed, size_t index) {
  const Gpu& gpu = environment.survey.gpus[index];
  const Package& package = installed.package;
  const File& file = installed.files[installed.standings[index].culprit.value_or(0)];
  const Problem& problem = file.judgements[index].problems.back();
  Strings ways;
  if (const std::string driver = driver_remedy(problem, gpu); !driver.empty())
    ways.push_back(driver);
  if (problem.reason == Outcome::driver_too_new)
    return ways;
  if (package.editable || package.installer == Installer::none) {
    ways.push_back("build it again " + source_build(installed, gpu));
    return ways;
  }
  const Known& known = installed.facts();
  ways.push_back(install(installed, file, problem, gpu));
  if (!known.page.empty())
    ways.push_back("choose a build at " + known.page);
  if (!known.nvidia && (known.page.empty() || !known.setting.empty()))
    ways.push_back("build it from source " + source_build(installed, gpu));
  return ways;
}

Strings notes(const Environment& environment) {
  const Gpus& gpus = environment.survey.gpus;
  Strings all = gpu_notes(gpus, ptx_needed(environment.survey));
  for (const Gpu& gpu : gpus)
    add_compiler_notes(all, environment, gpu);
  std::map<std::string, Strings> packages_by_cpu;
  for (const Installed& each : environment.packages) {
    add_package_notes(all, environment, each.package);
    for (const Gpu& gpu : gpus)
      if (const std::string mismatch = cpu_mismatch(each.files.front(), gpu); !mismatch.empty())
        add_once(packages_by_cpu[mismatch], each.package.str());
  }
  for (const auto& [mismatch, names] : packages_by_cpu)
    all.push_back(cpu_note(names, mismatch));
  std::set<const Known*> told; // conda splits a package in two, of which one has the code
  for (const Installed& each : environment.packages)
    told.insert(&each.facts());
  for (const Package& package : environment.others) {
    const Known& facts = known(package.name);
    if (facts.nvidia || facts.uses_nvrtc || !facts.main.empty())
      add_package_notes(all, environment, package);
    if (!facts.builds.empty() && package.missing.empty() && environment.survey.errors.empty() &&
        told.insert(&facts).second)
      all.push_back(package.str() + " has no CUDA code, so it will not use an NVIDIA GPU. Its " +
                    "other builds are at " + facts.page);
  }
  return all;
}

} // namespace cuda_arch
