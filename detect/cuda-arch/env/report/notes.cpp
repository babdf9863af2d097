// What `env` says beside its verdicts and below them.
#include <algorithm>

#include "binary/cpu.hpp"
#include "env/report/advice.hpp"
#include "env/report/repair.hpp"
#include "gpu/table.hpp"
#include "report/advice.hpp"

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

// Of a file that loads in part, the list that it most needs is to blame.
std::string why(const Judgement& judgement, const Problem& problem, const Gpu& gpu) {
  if (problem.reason != Outcome::not_covered)
    return cause(problem, gpu);
  const auto blamed =
      std::max_element(problem.groups.begin(), problem.groups.end(),
                       [](const Group& a, const Group& b) { return a.needed < b.needed; });
  const bool whole = judgement.verdict == Verdict::fails;
  return cause(problem, gpu) + "; built for " +
         capabilities_in(whole ? built_for(problem) : blamed->list);
}

bool compiles_for(const Compiler& compiler, const Capability& capability) {
  return compiler.version >= capability.first &&
         (!capability.last || capability.last >= compiler.version);
}

void add_compiler_notes(Strings& all, const Environment& environment, const Gpu& gpu) {
  const Capability& capability = facts(gpu.capability);
  const std::vector<Compiler>& compilers = environment.compilers;
  for (const Compiler& compiler : compilers) {
    // Triton has a ptxas for older GPUs and one for newer ones.
    const auto stands_in = [&](const Compiler& other) {
      return other.name == compiler.name && other.place == compiler.place &&
             (compiles_for(other, capability) ||
              (compiler.version < other.version && other.version < capability.first));
    };
    if (std::any_of(compilers.begin(), compilers.end(), stands_in))
      continue;
    const std::string subject = "The run-time compiler, " + compiler.name + " " +
                                compiler.version.str() + " in " + compiler.place + ", ";
    if (compiler.version < capability.first)
      add_once(all, subject + "is older than " + gpu.str() + ", which needs " +
                        capability.first.str() +
                        ". Kernels that are compiled as they run may fail.");
    else
      add_once(all, subject + "no longer compiles for " + gpu.str() + "; the last that does is " +
                        capability.last.str() + ".");
  }
}

void add_nvcc_note(Strings& all, const Environment& environment) {
  const auto& [name, cuda] = environment.framework;
  const std::optional<Compiler>& nvcc = environment.nvcc;
  if (nvcc && nvcc->version.major != cuda.major)
    all.push_back(name + " is for CUDA " + cuda.str() + ", and will build no extension with " +
                  nvcc->place + ", which is " + nvcc->version.str() +
                  ". To build one, set CUDA_HOME to a toolkit for CUDA " +
                  std::to_string(cuda.major) + ".");
}

// As in "1 file, a.so," and "2 files, such as a.so,".
std::string files_such_as(size_t count, const std::string& path) {
  return counted(count, "file") + (count > 1 ? ", such as " : ", ") + file_name(path);
}

void add_file_notes(Strings& all, const Environment& environment, const Package& package) {
  if (!package.overwritten.empty()) {
    const auto& [path, writer] = *package.overwritten.begin();
    all.push_back(writer + " overwrote " + files_such_as(package.overwritten.size(), path) +
                  ", of " + package.str() + ". To undo that, " +
                  reinstall_remedy(environment, package));
  } else if (!package.missing.empty()) {
    all.push_back(package.str() + " lacks " +
                  files_such_as(package.missing.size(), package.missing.front()) +
                  ", that it installed. If that is not your doing, " +
                  reinstall_remedy(environment, package));
  }
}

void add_nvrtc_note(Strings& all, const Environment& environment, const Package& package) {
  const auto is_nvrtc = [](const Compiler& compiler) { return compiler.name == "NVRTC"; };
  if (package.facts().uses_nvrtc &&
      std::none_of(environment.compilers.begin(), environment.compilers.end(), is_nvrtc))
    add_once(all, package.str() + " compiles kernels as it runs, with an NVRTC from outside the "
                                  "environment, which was not checked.");
}

void add_package_notes(Strings& all, const Environment& environment) {
  std::map<std::string, Strings> packages_by_cpu;
  for (const Installed& each : environment.packages) {
    add_nvrtc_note(all, environment, each.package);
    if (!each.loaded.obstacle && each.standings[each.worst()].verdict != Verdict::fails)
      add_file_notes(all, environment, each.package);
    if (each.loaded.files.empty())
      continue;
    for (const Gpu& gpu : environment.survey.gpus)
      if (const std::string other = cpu_mismatch(each.loaded.files.front(), gpu); !other.empty())
        add_once(packages_by_cpu[other], each.package.str());
  }
  for (const auto& [package, library] : environment.unloadable)
    all.push_back(file_name(library.needed_by) + " of " + package + " needs " + library.name +
                  ", which was not found. The package was judged without it.");
  for (const auto& [mismatch, names] : packages_by_cpu)
    all.push_back(cpu_note(names, mismatch));
}

// On packages in which no device code was found.
void add_other_notes(Strings& all, const Environment& environment) {
  std::set<const Known*> told; // conda splits a package in two, of which one has the code
  for (const Installed& each : environment.packages)
    told.insert(&each.facts());
  for (const Package& package : environment.others) {
    const Known& facts = package.facts();
    add_nvrtc_note(all, environment, package);
    // One such as faiss-gpu or xgboost has none once the package for the CPU has written over it.
    const bool by_cpu =
        !package.overwritten.empty() && contains(lower(package.overwritten.begin()->second), "cpu");
    if ((package.is_named_for_cuda() && facts.main.empty()) || package.libraries.empty() || by_cpu)
      add_file_notes(all, environment, package);
    if (!facts.cuda_file.empty() && environment.survey.errors.empty() && told.insert(&facts).second)
      all.push_back(package.str() + " has no CUDA code, so it will not use an NVIDIA GPU. Its " +
                    "other builds are at " + facts.page);
  }
}

void add_leftover_note(Strings& all, const Packages& leftovers) {
  if (!leftovers.empty())
    all.push_back("Not judged, as nothing here is built for their CUDA version or asks for them: " +
                  std::to_string(leftovers.size()) + " of NVIDIA's packages, such as " +
                  leftovers.front().str() + ".");
}

} // namespace

std::string remark(const Environment& environment, const Installed& installed, size_t index) {
  const Standing& standing = installed.standings[index];
  const Known& known = installed.facts();
  const std::string optional = known.optional ? "optional; " : "";
  if (standing.obstructed)
    return optional + obstacle_cause(installed);
  if (!standing.culprit)
    return standing.verdict == Verdict::jit ? "compiled from PTX at first use" : "";
  const std::vector<File>& files = installed.loaded.files;
  const File& file = files[*standing.culprit];
  const Judgement& judgement = file.judgements[index];
  const Gpu& gpu = environment.survey.gpus[index];
  const Problem& problem = main_problem(file, gpu, index);
  const std::string reason = why(judgement, problem, gpu);
  // Of one from outside, the path is the news.
  const std::string name = file.needed_by.empty() ? file_name(file.path) : file.path;
  if (standing.failing == files.size() && file.needed_by.empty() && known.per_cuda.empty())
    return optional + reason;
  if (known.nvidia && !standing.failing && file.predates(gpu))
    return "it is older than the GPU, and some of its kernels do not load";
  if (standing.excused && !known.optional && !standing.failing && !file.needed_by.empty())
    return "as is normal: " + name + " chooses its kernels by GPU";
  if (standing.excused && known.nvidia && !standing.failing)
    return "as is normal: it chooses its kernels by GPU";
  if (judgement.verdict == Verdict::partial)
    return name + ", in " + std::to_string(problem.fatbins) + " of " +
           counted(file.fatbins, "fatbin") + ": " + reason;
  return optional + name +
         (standing.failing > 1 ? " and " + std::to_string(standing.failing - 1) + " more" : "") +
         ": " + reason;
}

Strings notes(const Environment& environment) {
  const Gpus& gpus = environment.survey.gpus;
  Survey judged; // without the files that nothing loads
  judged.gpus = gpus;
  for (const Installed& each : environment.packages)
    if (!each.facts().optional)
      judged.files.insert(judged.files.end(), each.loaded.files.begin(), each.loaded.files.end());
  Strings all = gpu_notes(gpus, oldest_driver_for(judged));
  for (const Gpu& gpu : gpus)
    add_compiler_notes(all, environment, gpu);
  add_nvcc_note(all, environment);
  add_package_notes(all, environment);
  add_other_notes(all, environment);
  add_leftover_note(all, environment.leftovers);
  return all;
}

} // namespace cuda_arch
