#include "report/advice.hpp"

#include <algorithm>

#include "machine/table.hpp"
#include "report/terminal.hpp"
#include "verdict/cpu.hpp"

namespace cuda_arch {
namespace {

std::string rebuild(const Gpu& gpu) {
  const Capability& capability = facts(gpu.capability);
  const std::string target =
      std::to_string(capability.builds_as ? capability.builds_as : gpu.capability);
  return "rebuild with " + target +
         "-real in CMAKE_CUDA_ARCHITECTURES (nvcc: -gencode arch=compute_" + target + ",code=sm_" +
         target + ") using " + toolkit_range(gpu);
}

void add_gpu_notes(Strings& all, const Gpu& gpu, Version ptx) {
  const Version first = facts(gpu.capability).first;
  if (!gpu.driver.cuda && ptx)
    add_once(all, "The driver is unknown, and code that loads from PTX needs it to be " +
                      driver_for(ptx) + ". To have yours checked, give it, as in --driver 12.4.");
  else if (!gpu.driver.cuda)
    add_once(all, "The driver is unknown, so it is taken to be new enough. To have it checked, "
                  "give its CUDA version, as in --driver 12.4.");
  if (predates(gpu))
    add_once(all,
             gpu.str() + " came with CUDA " + first.str() + ", so a driver for " +
                 gpu.driver.cuda.str() + " may not know it" +
                 (facts(gpu.capability).tegra ? "." : ". Update it to " + driver_for(first) + "."));
  if (gpu.driver.at_least)
    add_once(all, "Driver " + gpu.driver.version +
                      " is newer than this cuda-arch knows, so it is taken to be new enough.");
  if (!first)
    add_once(all, "Capability " + dotted(gpu.capability) +
                      " is not in the table, so the general rule was applied.");
}

void add_file_notes(Strings& all, const Survey& survey, const File& file) {
  if (file.format == Format::pe)
    add_once(all, "The DLLs that a Windows file imports are not followed; name them too.");
  if (!file.images.empty() && file.images.rbegin()->first.kind == Kind::other)
    all.push_back(file.path + " has images of an unknown kind, which were not judged.");
  for (size_t i = 0; i < file.judgements.size(); ++i) {
    const Judgement& judgement = file.judgements[i];
    const Gpu& gpu = survey.gpus[i];
    if (judgement.incomplete && survey.refuses(file, judgement) && !survey.strict)
      add_once(all, "If the program never calls those kernels on that GPU, pass --allow-partial.");
    if (judgement.verdict == Verdict::unverified)
      add_once(all,
               dropped_by_driver(gpu)
                   ? "This driver is reported, not verified, to have dropped " + gpu.str() + "."
                   : gpu.str() + " is reported, not verified, to load desktop SASS. To be sure, " +
                         rebuild(gpu) + ".");
  }
}

} // namespace

std::string toolkit_range(const Gpu& gpu) {
  const Capability& capability = facts(gpu.capability);
  if (!capability.first)
    return "a toolkit that knows " + dotted(gpu.capability);
  const std::vector<Version> suitable = suitable_toolkits(gpu);
  if (suitable.empty())
    return "CUDA " + capability.first.str() + " or later, which needs a newer driver";
  const std::string first = "CUDA " + suitable.front().str();
  if (!capability.last && (!gpu.driver.cuda || gpu.driver.at_least))
    return first + " or later";
  return suitable.size() == 1 ? first : first + " to " + suitable.back().str();
}

std::string cause(const Problem& problem, const Gpu& gpu) {
  switch (problem.reason) {
  case Outcome::ptx_too_new:
    return "only PTX suits " + dotted(gpu.capability) + ", and it needs a driver for CUDA " +
           problem.driver.str() + ", not " + gpu.driver.cuda.str();
  case Outcome::driver_too_old:
    return "the code needs a driver for CUDA " + problem.driver.str() + ", not " +
           gpu.driver.cuda.str();
  case Outcome::driver_too_new:
    return "drivers after " + facts(gpu.capability).last_driver_branch + " do not support " +
           dotted(gpu.capability);
  default:
    return "no code for " + dotted(gpu.capability);
  }
}

std::string spelled(const std::set<Code>& list) {
  Strings codes;
  for (const Code& code : list)
    codes.push_back(code.str());
  return join(codes, " ");
}

std::set<Code> built_for(const Problem& problem) {
  std::set<Code> all;
  for (const Group& group : problem.groups)
    all.insert(group.list.begin(), group.list.end());
  return all;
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

std::string remedy(const Problem& problem, const Gpu& gpu) {
  std::string driver = driver_remedy(problem, gpu);
  if (problem.reason == Outcome::driver_too_new)
    return driver;
  std::string way = rebuild(gpu);
  // Within its major version, a driver is too old only for the compression.
  if (problem.reason == Outcome::driver_too_old && problem.driver.major == gpu.driver.cuda.major &&
      problem.driver.major == since().compressed_code.major &&
      gpu.driver.later_minors_need().empty())
    way += ", without --compress-mode";
  return driver.empty() ? way : driver + ", or " + way;
}

Strings gpu_notes(const Gpus& gpus, Version ptx) {
  Strings all;
  for (const Gpu& gpu : gpus)
    add_gpu_notes(all, gpu, ptx);
  return all;
}

Version ptx_needed(const Survey& survey) {
  Version needed;
  for (const File& file : survey.files)
    for (size_t i = 0; i < file.judgements.size(); ++i) {
      const Judgement& judgement = file.judgements[i];
      if (!survey.gpus[i].driver.cuda && judgement.uses && judgement.uses->kind == Kind::ptx)
        needed = std::max({needed, judgement.driver, facts(survey.gpus[i].capability).first});
    }
  return needed;
}

std::string cpu_mismatch(const File& file, const Gpu& gpu) {
  const bool tegra = facts(gpu.capability).tegra;
  const std::string cpu = tegra ? kArm : own_cpu();
  if (file.cpu.empty() || file.cpu == cpu || cpu.empty())
    return {};
  return "built for " + file.cpu + ", but " + (tegra ? gpu.str() + " comes with " : "this is ") +
         "an " + cpu + " machine";
}

std::string cpu_note(const Strings& names, const std::string& mismatch) {
  const size_t more = names.size() - 1;
  return names.front() + (more ? " and " + std::to_string(more) + " more are " : " is ") +
         mismatch + ".";
}

Strings exclusion_notes(const Survey& survey) {
  Strings all;
  if (!survey.excluded.empty())
    all.push_back("--exclude left out " + counted(survey.excluded.size(), "file") +
                  " with device code.");
  for (const std::string& pattern : survey.unused_patterns)
    all.push_back("--exclude " + shell_word(pattern) + " matched no file with device code.");
  return all;
}

Strings notes(const Survey& survey) {
  Strings all = gpu_notes(survey.gpus, ptx_needed(survey));
  std::map<std::string, Strings> files_by_cpu;
  for (const File& file : survey.files) {
    add_file_notes(all, survey, file);
    for (const Gpu& gpu : survey.gpus)
      if (const std::string mismatch = cpu_mismatch(file, gpu);
          !mismatch.empty() && file.needed_by.empty())
        files_by_cpu[mismatch].push_back(file.path);
  }
  for (auto& [mismatch, files] : files_by_cpu) {
    files.erase(std::unique(files.begin(), files.end()), files.end());
    all.push_back(cpu_note(files, mismatch));
  }
  for (const std::string& note : exclusion_notes(survey))
    all.push_back(note);
  return all;
}

} // namespace cuda_arch
