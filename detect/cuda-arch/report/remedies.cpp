#include "report/remedies.hpp"

#include "base/system.hpp"
#include "gpu/table.hpp"
#include "verdict/vendor.hpp"

namespace cuda_arch {
namespace {

struct ProblemOnGpu {
  const Problem* problem;
  const Gpu* gpu;
};
using ProblemsOnGpus = std::vector<ProblemOnGpu>;

int target_of(const Gpu& gpu) {
  const int other = facts(gpu.capability).builds_as;
  return other ? other : gpu.capability;
}

std::string one_build(const Gpus& gpus) {
  Strings entries;
  Strings flags;
  for (const Gpu& gpu : gpus) {
    const std::string target = std::to_string(target_of(gpu));
    add_once(entries, target + "-real");
    add_once(flags, replace_all("-gencode arch=compute_#,code=sm_#", "#", target));
  }
  const std::string list = entries.size() == 1 ? entries.front() : '"' + join(entries, ";") + '"';
  return list + " in CMAKE_CUDA_ARCHITECTURES (nvcc: " + join(flags, " ") + ") using " +
         common_range(gpus);
}

// One update that ends all the faults, or nothing.
std::string common_driver_remedy(const ProblemsOnGpus& faults) {
  Version needed;
  for (const auto& [problem, gpu] : faults) {
    if (!problem->driver)
      return {};
    needed = std::max({needed, problem->driver, facts(gpu->capability).first});
  }
  std::set<std::string> ways;
  for (const auto& [problem, gpu] : faults) {
    Problem widest;
    widest.reason = problem->reason;
    widest.driver = needed;
    ways.insert(driver_remedy(widest, *gpu));
  }
  if (ways.count(""))
    return {};
  Strings distinct; // of two that start alike, the longer has an upper bound too
  for (auto way = ways.rbegin(); way != ways.rend(); ++way)
    if (distinct.empty() || !starts_with(distinct.back(), *way))
      distinct.push_back(*way);
  return join(distinct, " and ");
}

// Within its major version, a driver is too old only for how the code is packed.
std::string packing_to_drop(const ProblemOnGpu& fault) {
  const auto& [problem, gpu] = fault;
  if (problem->reason != Outcome::driver_too_old || problem->runtime)
    return {};
  if (problem->concatenated)
    return "-concat";
  const bool is_compression = problem->driver.major == gpu->driver.cuda.major &&
                              problem->driver.major == since().compressed_code.major &&
                              gpu->driver.later_minors_need().empty();
  return is_compression ? "--compress-mode" : "";
}

// `gpus` are all that the new build must serve.
std::string remedy_for(const ProblemsOnGpus& faults, const Gpus& gpus, bool nvidias) {
  const auto is_runtime = [](const ProblemOnGpu& fault) { return bool(fault.problem->runtime); };
  Strings options;
  for (const ProblemOnGpu& fault : faults)
    if (const std::string option = packing_to_drop(fault); !option.empty())
      add_once(options, option);
  Strings capabilities;
  for (const Gpu& gpu : gpus)
    add_once(capabilities, dotted(gpu.capability));

  std::string way;
  if (nvidias)
    way = "install a release of NVIDIA's that supports " + join(capabilities, ", ") + ", for " +
          common_range(gpus);
  else if (std::all_of(faults.begin(), faults.end(), is_runtime))
    way = "link with the runtime of " + common_range(gpus);
  else
    way = rebuild(gpus) + (options.empty() ? "" : ", without " + join(options, " or "));
  const std::string driver = common_driver_remedy(faults);
  return driver.empty() ? way : driver + ", or " + way;
}

} // namespace

std::vector<Version> common_toolkits(const Gpus& gpus) {
  std::vector<Version> common = suitable_toolkits(gpus.front());
  for (const Gpu& gpu : gpus) {
    const std::vector<Version> own = suitable_toolkits(gpu);
    std::vector<Version> both;
    std::set_intersection(common.begin(), common.end(), own.begin(), own.end(),
                          std::back_inserter(both));
    common = std::move(both);
  }
  return common;
}

std::string common_range(const Gpus& gpus) {
  Version newest_first;
  bool is_open_ended = true;
  for (const Gpu& gpu : gpus) {
    const Capability& capability = facts(gpu.capability);
    if (!capability.first)
      return "a toolkit that knows " + dotted(gpu.capability);
    newest_first = std::max(newest_first, capability.first);
    is_open_ended = is_open_ended && !capability.last && (!gpu.driver.cuda || gpu.driver.at_least);
  }
  const std::vector<Version> suitable = common_toolkits(gpus);
  if (suitable.empty())
    return "CUDA " + newest_first.str() + " or later, which needs a newer driver";
  const std::string first = "CUDA " + suitable.front().str();
  if (is_open_ended)
    return first + " or later";
  return suitable.size() == 1 ? first : first + " to " + suitable.back().str();
}

std::vector<Gpus> builds_for(Gpus gpus) {
  std::stable_sort(gpus.begin(), gpus.end(),
                   [](const Gpu& a, const Gpu& b) { return a.capability < b.capability; });
  std::vector<Gpus> builds;
  for (const Gpu& gpu : gpus) {
    const auto can_join = [&](Gpus build) {
      const bool has_none = common_toolkits(build).empty() && suitable_toolkits(gpu).empty();
      build.push_back(gpu);
      return has_none || !common_toolkits(build).empty();
    };
    const auto build = std::find_if(builds.begin(), builds.end(), can_join);
    (build == builds.end() ? builds.emplace_back() : *build).push_back(gpu);
  }
  return builds;
}

std::string toolkit_range(const Gpu& gpu) {
  return common_range({gpu});
}

std::string driver_for(Version cuda) {
  const auto known = toolkits().find(cuda);
  if (known == toolkits().end())
    return "one for CUDA " + cuda.str() + " or later";
  return std::to_string(known->second.driver) + " or later (CUDA " + cuda.str() + ")";
}

std::string driver_remedy(const Problem& problem, const Gpu& gpu) {
  const Capability& capability = facts(gpu.capability);
  if (problem.reason == Outcome::driver_too_new)
    return "install a driver of branch " + capability.last_driver_branch;
  if (!problem.driver ||
      (capability.last_driver_cuda && capability.last_driver_cuda < problem.driver))
    return {};
  const Version needed = std::max(problem.driver, capability.first);
  if (capability.tegra)
    return "install a JetPack with CUDA " + needed.str() + " or later";
  const std::string number = gpu.driver.later_minors_need();
  if (!number.empty() && problem.reason == Outcome::driver_too_old &&
      needed.major == gpu.driver.cuda.major)
    return "update the driver to " + number + " or later";
  return "update the driver to " + driver_for(needed) +
         (capability.last_driver_cuda ? ", up to " + capability.last_driver_branch : "");
}

std::string rebuild(const Gpus& gpus) {
  Strings builds;
  for (const Gpus& build : builds_for(gpus))
    builds.push_back(one_build(build));
  return "rebuild with " +
         join(builds, "; and, as no one toolkit suits them all, separately with ");
}

std::string build_offer(const Gpus& gpus) {
  if (system::kWindows || builds_for(gpus).size() != 1)
    return {};
  Strings options;
  for (const Gpu& gpu : gpus)
    if (!gpu.detected)
      add_once(options, "--gpu " + dotted(gpu.capability) + " ");
  return "`cuda-arch build " + join(options, "") + "--`";
}

std::string build_offer(const Survey& survey) {
  for (const File& file : survey.files) {
    // It leaves a and f code alone.
    const auto is_plain = [](const auto& image) { return image.first.variant == Variant::plain; };
    if (file.format == Format::pe || is_nvidias(file.path) ||
        std::none_of(file.images.begin(), file.images.end(), is_plain))
      continue;
    for (const Judgement& judgement : file.judgements)
      for (const Problem& problem : judgement.problems)
        if (survey.refuses(file, judgement) &&
            (problem.reason == Outcome::not_covered || problem.reason == Outcome::ptx_too_new))
          return build_offer(survey.gpus);
  }
  return {};
}

std::string remedy(const File& file, const Problem& problem, const Gpu& gpu) {
  if (problem.reason == Outcome::driver_too_new)
    return driver_remedy(problem, gpu);
  return remedy_for({{&problem, &gpu}}, {gpu}, is_nvidias(file.path));
}

std::vector<Remedy> remedies(const Survey& survey) {
  struct Owed {
    ProblemsOnGpus faults;
    std::set<std::string> files;
  };
  std::map<std::string, std::set<std::string>> files_by_text;
  std::map<bool, Owed> by_nvidias;
  for (const File& file : survey.files)
    for (size_t i = 0; i < survey.gpus.size(); ++i) {
      if (!survey.refuses(file, file.judgements[i]))
        continue;
      for (const Problem& problem : file.judgements[i].problems) {
        if (problem.reason == Outcome::driver_too_new) {
          files_by_text[driver_remedy(problem, survey.gpus[i])].insert(file.path);
        } else if (survey.objects_to(file, file.judgements[i], problem)) {
          Owed& owed = by_nvidias[is_nvidias(file.path)];
          owed.faults.push_back({&problem, &survey.gpus[i]});
          owed.files.insert(file.path);
        }
      }
    }
  // The list has the GPUs that pass as well, so that it can take the place of the old one.
  for (auto& [nvidias, owed] : by_nvidias)
    files_by_text[remedy_for(owed.faults, survey.gpus, nvidias)].merge(owed.files);

  std::vector<Remedy> all;
  all.reserve(files_by_text.size());
  for (auto& [text, files] : files_by_text)
    all.push_back({text, std::move(files)});
  return all;
}

} // namespace cuda_arch
