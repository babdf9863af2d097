#include "report/advice.hpp"

#include <algorithm>

#include "base/system.hpp"
#include "base/terminal.hpp"
#include "binary/cpu.hpp"
#include "gpu/table.hpp"

namespace cuda_arch {
namespace {

void add_gpu_notes(Strings& all, const Gpu& gpu, Version needed) {
  const Version first = facts(gpu.capability).first;
  if (!gpu.driver.cuda && needed)
    add_once(all, "The driver is unknown, and the code needs it to be " +
                      (facts(gpu.capability).tegra ? "one for CUDA " + needed.str() + " or later"
                                                   : driver_for(needed)) +
                      ". To have yours checked, give it, as in --driver 12.4.");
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
  if (file.format == Format::pe && !system::kWindows)
    add_once(all, "The DLLs that a Windows file imports are not followed; name them too.");
  for (size_t i = 0; i < file.judgements.size(); ++i) {
    const Judgement& judgement = file.judgements[i];
    const Gpu& gpu = survey.gpus[i];
    if (judgement.incomplete && survey.refuses(file, judgement) && !survey.strict)
      add_once(all, "If the program never calls those kernels on that GPU, pass --allow-partial. "
                    "`cuda-arch run --` tells whether it does.");
    if (judgement.verdict == Verdict::unverified)
      add_once(all,
               dropped_by_driver(gpu)
                   ? "This driver is reported, not verified, to have dropped " + gpu.str() + "."
                   : gpu.str() + " is reported, not verified, to load desktop SASS. To be sure, " +
                         rebuild({gpu}) + ".");
  }
}

bool has_tile_ir(const Problem& problem) {
  const std::set<Code> all = built_for(problem);
  return std::any_of(all.begin(), all.end(),
                     [](const Code& code) { return code.kind == Kind::tile; });
}

} // namespace

Version oldest_driver_for(const Survey& survey) {
  Version needed;
  for (const File& file : survey.files)
    for (size_t i = 0; i < file.judgements.size(); ++i)
      if (const Version own = file.judgements[i].driver; own && !survey.gpus[i].driver.cuda)
        needed = std::max({needed, own, facts(survey.gpus[i].capability).first});
  return needed;
}

std::string cause(const Problem& problem, const Gpu& gpu) {
  switch (problem.reason) {
  case Outcome::ptx_too_new:
    return (has_tile_ir(problem) ? "only Tile IR suits " : "only PTX suits ") +
           dotted(gpu.capability) + ", and it needs a driver for CUDA " + problem.driver.str() +
           ", not " + gpu.driver.cuda.str();
  case Outcome::driver_too_old:
    if (problem.concatenated && problem.driver.major == gpu.driver.cuda.major)
      return "code that CUDA " + problem.driver.str() +
             " packed with -concat is not known to load with a driver for " + gpu.driver.cuda.str();
    return (problem.runtime ? "the CUDA " + problem.runtime.str() + " runtime that it links"
                            : "the code") +
           " needs a driver for CUDA " + problem.driver.str() + ", not " + gpu.driver.cuda.str();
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

Strings gpu_notes(const Gpus& gpus, Version needed) {
  Strings all;
  for (const Gpu& gpu : gpus)
    add_gpu_notes(all, gpu, needed);
  return all;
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
  Strings all = gpu_notes(survey.gpus, oldest_driver_for(survey));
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
