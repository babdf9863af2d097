// Which other build mends a package that has no code for a GPU.
#include "env/report/advice.hpp"

#include <algorithm>

#include "binary/cpu.hpp"
#include "env/report/change.hpp"
#include "env/report/repair.hpp"
#include "gpu/table.hpp"
#include "report/advice.hpp"

namespace cuda_arch {
namespace {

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

bool runs_on(const Build& build, const Gpu& gpu) {
  const std::vector<Version> suitable = suitable_toolkits(gpu);
  return std::binary_search(suitable.begin(), suitable.end(), build.cuda) &&
         std::any_of(build.sass.begin(), build.sass.end(), [&](int capability) {
           return fits({Kind::sass, capability}, gpu.capability);
         });
}

// To pip and uv, 2.7.1+cu128 satisfies ==2.7.1, but not ===2.7.1.
Wanted exactly(const Package& installed, const std::string& version) {
  return {canonical_name(installed.name), (has_local_version(installed) ? "===" : "==") + version};
}

// The lowest release that it allows, if it says.
std::vector<int> floor_of(const Requirement& requirement) {
  const Text mark = contains(requirement.bound, ">=") ? ">=" : "==";
  return dotted_numbers(trim(before(after(requirement.bound, mark), ",")));
}

// One package that fails on one GPU for its device code.
class Failure {
public:
  Failure(const Environment& in, const Installed& failing, size_t gpu_index)
      : environment(in), installed(failing), package(failing.package), index(gpu_index),
        gpu(in.survey.gpus[index]),
        file(failing.loaded.files[failing.standings[index].culprit.value_or(0)]),
        problem(main_problem(file, gpu, index)) {}

  Strings remedies() const {
    if (const Package* victim = rightful_owner())
      return {reinstall_remedy(environment, *victim)};
    const Known& known = package.facts();
    if (gpu.capability < known.minimum)
      return {uninstall()};
    Strings ways;
    if (const std::string driver = driver_remedy(problem, gpu); !driver.empty())
      ways.push_back(driver);
    if (problem.reason == Outcome::driver_too_new)
      return ways;
    if (!file.needed_by.empty()) {
      ways.push_back("replace " + file.path + " with " + other_build(problem, gpu) +
                     ", or take its folder off the search path if the environment has its own");
    } else if (package.editable || package.installer == Installer::none) {
      ways.push_back("build it again " + source_build());
    } else {
      ways.push_back(install());
      if (!known.page.empty())
        ways.push_back("choose a build at " + known.page);
      if (!known.nvidia && (known.page.empty() || !known.setting.empty()))
        ways.push_back("build it from source " + source_build());
    }
    return ways;
  }

  // One that suits all of the GPUs, or else this one.
  const Build* suitable_build() const {
    if (package.facts().builds.empty() || file.format != Format::elf || file.cpu != kIntel ||
        !file.needed_by.empty() || rightful_owner() || package.installer == Installer::conda ||
        package.editable)
      return nullptr;
    const Version python = Version::parse(package.python);
    for (const Gpus& gpus : {environment.survey.gpus, Gpus{gpu}})
      for (const Build& build : package.facts().builds)
        if (build.name == canonical_name(package.name) && build.version != package.version &&
            std::all_of(gpus.begin(), gpus.end(),
                        [&](const Gpu& g) { return runs_on(build, g); }) &&
            (!python || !build.first_python ||
             (python >= build.first_python && build.last_python >= python)))
          return &build;
    return nullptr;
  }

private:
  const Environment& environment;
  const Installed& installed;
  const Package& package;
  size_t index;
  const Gpu& gpu;
  const File& file;
  const Problem& problem;

  std::string with(const std::string& way, const Change& change) const {
    return with_instruction(way, instruction(change, package, environment.layout));
  }

  // The package in use whose file would load here, had it not been overwritten or removed.
  const Package* rightful_owner() const {
    const auto stands_in = [&](const std::string& gone) {
      return !file.needed_by.empty() && starts_with(file_name(file.path), file_name(gone));
    };
    for (const Installed& each : environment.packages)
      if (const Package& other = each.package;
          other.overwritten.count(file.path) ||
          std::any_of(other.missing.begin(), other.missing.end(), stands_in))
        return &other;
    return nullptr;
  }

  std::string uninstall() const {
    Change change;
    change.removed = {canonical_name(package.name)};
    return with("do without it on this GPU: no release or source build is for one below " +
                    dotted(package.facts().minimum),
                change);
  }

  // Notes which of NVIDIA's installed packages stand in the way of that major version.
  void make_room(int major, Change& change) const {
    for (const Package* each : environment.all()) {
      const std::string name = canonical_name(each->name);
      if (!each->facts().nvidia || !contains(name, "-cu1"))
        continue;
      if (!ends_with(name, "-cu" + std::to_string(major))) {
        if (collides_across_majors(name))
          change.colliding.push_back(name);
      } else if (!each->missing.empty() || !each->overwritten.empty()) {
        change.damaged.push_back(name);
      }
    }
  }

  // For a reason that this change may not mend by itself.
  bool fails_too(const Package& other) const {
    return std::any_of(
        environment.packages.begin(), environment.packages.end(), [&](const Installed& each) {
          return &each.package == &other && each.standings[index].verdict == Verdict::fails &&
                 other.facts().per_cuda.empty();
        });
  }

  // A package that is built against this one no longer imports once it changes. The installer can
  // find the release to match only where that says exactly which it needs.
  void take_along(const Build& build, Change& change, Strings& left_behind) const {
    // Without a floor, the installer could settle on a release from before there were pins.
    const bool upward =
        dotted_numbers(before(package.version, "+")) < dotted_numbers(build.version);
    for (const Package* other : environment.all()) {
      const std::string name = canonical_name(other->name);
      const auto required =
          std::find_if(other->needs.begin(), other->needs.end(), [&](const Requirement& need) {
            return need.name == build.name && need.extra.empty() && !need.bound.empty();
          });
      const bool is_bound = required != other->needs.end() && !other->libraries.empty();
      const bool is_pinned = is_bound && starts_with(required->bound, "==");
      const bool is_linked = environment.linked.at(name).count(build.name) != 0;
      const auto companion = build.companions.find(name);
      if (other->installer == Installer::none || gpu.capability < other->facts().minimum)
        continue;
      if (companion != build.companions.end() && !other->editable) {
        change.wanted.push_back(exactly(*other, companion->second));
        continue;
      }
      if (is_bound && other->from_index && (is_pinned || is_linked || fails_too(*other)))
        change.wanted.push_back(
            {name, upward ? ">=" + std::string(before(other->version, "+")) : ""});
      const bool is_too_new =
          required != other->needs.end() && floor_of(*required) > dotted_numbers(build.version);
      if ((is_linked || is_too_new) && !(is_pinned && other->from_index) &&
          !other->facts().optional)
        left_behind.push_back(other->name);
    }
  }

  std::string install_build(const Build& build) const {
    Change change;
    change.wanted = {exactly(package, build.version)};
    Strings left_behind;
    if (package.facts().setting_for_dependents) {
      take_along(build, change, left_behind);
      make_room(build.cuda.major, change);
    }
    return with("install " + other_build(problem, gpu) +
                    (left_behind.empty() ? ""
                                         : ", and then builds of " + join(left_behind, ", ") +
                                               " for " + build.name + " " + build.version),
                change);
  }

  // The packages for two major versions have the same modules, so the old ones must go first.
  Change change_major(int major, const std::string& name) const {
    Change change;
    change.kind = Change::Kind::upgrade;
    change.wanted = {{name, ""}};
    for (const Installed& each : environment.packages)
      if (&each.facts() == &package.facts() && major != problem.toolkit.major)
        change.removed.push_back(canonical_name(each.package.name));
    for (const std::string& brought : package.facts().brings)
      for (const Build& build : known(brought).builds)
        if (build.cuda.major == major && runs_on(build, gpu))
          change.wanted.push_back({build.name, "==" + build.version});
    make_room(major, change);
    return change;
  }

  // The release that goes with the framework as it is installed, if this is another.
  std::optional<Wanted> matching_release() const {
    const Package* framework = environment.find(environment.framework.name);
    if (!framework || has_local_version(*framework) || file.cpu != kIntel)
      return std::nullopt;
    for (const Build& build : framework->facts().builds) {
      const auto own = build.companions.find(canonical_name(package.name));
      if (build.version == framework->version && own != build.companions.end() &&
          own->second != package.version && runs_on(build, gpu))
        return exactly(package, own->second);
    }
    return std::nullopt;
  }

  std::string install() const {
    if (const Build* build = suitable_build())
      return install_build(*build);
    const std::vector<Version> wanted = wanted_toolkits(problem, gpu);
    const bool by_cuda = !wanted.empty() && needs_other_cuda(problem, gpu);
    const std::map<int, std::string>& majors = package.facts().majors;
    Change change;
    if (package.installer == Installer::conda) {
      if (by_cuda)
        change.wanted = {
            {"cuda-version", ">=" + wanted.front().str() +
                                 (is_open_ended(wanted) ? "" : ",<=" + wanted.back().str())}};
    } else if (const std::optional<Wanted> release = matching_release()) {
      change.wanted = {*release};
    } else if (by_cuda && majors.count(wanted.back().major)) {
      change = change_major(wanted.back().major, majors.at(wanted.back().major));
    }
    return with("install " + other_build(problem, gpu), change);
  }

  std::string source_build() const {
    const auto& [framework, cuda] = environment.framework;
    std::string setting = package.facts().setting;
    bool extends = false;
    for (const std::string& name : installed.uses)
      if (is_direct(name) && known(name).setting_for_dependents) {
        extends = true;
        setting = setting.empty() ? known(name).setting : setting;
      }
    if (setting.empty())
      setting =
          "CUDAARCHS={86} if it uses CMake, or TORCH_CUDA_ARCH_LIST={8.6} if it extends PyTorch";
    const int own = facts(gpu.capability).builds_as;
    const int capability = own ? own : gpu.capability;
    setting = replace_all(setting, "{86}", std::to_string(capability));
    // PyTorch refuses to build an extension with another major version than its own.
    const std::vector<Version> suitable = suitable_toolkits(gpu);
    const bool as_framework = extends && std::binary_search(suitable.begin(), suitable.end(), cuda);
    return "using " +
           (as_framework ? "CUDA " + cuda.str() + " like " + framework : toolkit_range(gpu)) +
           ", with " + replace_all(setting, "{8.6}", dotted(capability));
  }

  // Whether the package itself requires or links that one.
  bool is_direct(const std::string& name) const {
    return environment.linked.at(canonical_name(package.name)).count(name) ||
           std::any_of(package.needs.begin(), package.needs.end(), [&](const Requirement& need) {
             return need.name == name && need.extra.empty();
           });
  }
};

bool fails_for_its_code(const Installed& installed, size_t index) {
  const Standing& standing = installed.standings[index];
  return standing.verdict == Verdict::fails && !standing.obstructed;
}

// Whether the package picks its library by the framework's CUDA, and has one for this that loads.
bool follows_cuda(const Environment& environment, const Package& package, Version cuda,
                  size_t index) {
  const std::string& mark = package.facts().per_cuda;
  const std::vector<File>& files = environment.survey.files;
  return !mark.empty() && std::any_of(files.begin(), files.end(), [&](const File& file) {
    return package.files.count(file.path) &&
           contains(file_name(file.path), mark + replace_all(cuda.str(), ".", "")) &&
           file.judgements[index].problems.empty();
  });
}

} // namespace

const Installed* leader(const Environment& environment, const Installed& installed, size_t index) {
  const std::string name = canonical_name(installed.package.name);
  for (const Installed& other : environment.packages) {
    if (other.facts().nvidia || !fails_for_its_code(other, index))
      continue;
    if (installed.facts().nvidia && other.uses.count(name) &&
        !installed.standings[index].obstructed) {
      const Installed* first = leader(environment, other, index);
      return first ? first : &other;
    }
    const Build* build = Failure(environment, other, index).suitable_build();
    if (build && !installed.package.editable &&
        (build->companions.count(name) ||
         follows_cuda(environment, installed.package, build->cuda, index)))
      return &other;
  }
  return nullptr;
}

Strings remedies(const Environment& environment, const Installed& installed, size_t index) {
  const Installed* first = leader(environment, installed, index);
  const Installed& mended = first ? *first : installed;
  if (mended.standings[index].obstructed)
    return {obstacle_remedy(environment, mended)};
  return Failure(environment, mended, index).remedies();
}

} // namespace cuda_arch
