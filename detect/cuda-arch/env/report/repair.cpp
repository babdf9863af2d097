#include "env/report/repair.hpp"

#include "base/system.hpp"
#include "env/report/change.hpp"

namespace cuda_arch {
namespace {

constexpr const char* kSearchPath = system::kWindows ? "PATH" : "LD_LIBRARY_PATH";

// 12 from libcublas.so.12.
int soname_number(Text library) {
  return to_number(before(after(library, ".so."), ".")).value_or(0);
}

// The numbers of most of NVIDIA's libraries are their own, but these have CUDA's.
int cuda_major_for(const Installed& installed) {
  for (const std::string& library : installed.loaded.obstacle.libraries)
    if (is_one_of(before(library, ".so."), {"libcudart", "libcublas", "libcublasLt", "libnvrtc"}))
      return soname_number(library);
  const std::set<int> majors = installed.majors();
  return majors.empty() ? 0 : *majors.rbegin();
}

// A requirement of that name that holds, as far as can be told.
const Requirement* requirement_for(const Environment& environment, const std::string& name) {
  const auto is_used = [&](const std::string& wanted) {
    return std::any_of(environment.packages.begin(), environment.packages.end(),
                       [&](const Installed& each) { return each.uses.count(wanted); });
  };
  for (const Package* package : environment.all())
    for (const Requirement& requirement : package->needs)
      if (requirement.name == name && is_used(name) &&
          (requirement.extra.empty() ||
           (package->facts().nvidia && is_used(canonical_name(package->name)))))
        return &requirement;
  return nullptr;
}

// Empty unless NVIDIA's packages have all of the libraries, and none of those is installed: another
// release of one would take its library from whatever uses it now.
Change provide(const Environment& environment, const Installed& installed) {
  Change change;
  change.kind = Change::Kind::restore;
  Strings names;
  for (const std::string& library : installed.loaded.obstacle.libraries) {
    const std::string name = provider_of(library, cuda_major_for(installed));
    if (name.empty() || environment.find(name))
      return {};
    if (std::count(names.begin(), names.end(), name))
      continue;
    names.push_back(name);
    const Requirement* required = requirement_for(environment, name);
    const int number = soname_number(library);
    const std::string series = number ? "==" + std::to_string(number) + ".*" : "";
    change.wanted.push_back({name, required ? replace_all(required->bound, " ", "") : series});
    if (!required)
      change.kind = Change::Kind::install;
  }
  return change;
}

Change reinstall(const std::vector<const Package*>& packages) {
  Change change;
  change.kind = Change::Kind::reinstall;
  for (const Package* package : packages) {
    if (!package->from_index || has_local_version(*package))
      return {};
    change.wanted.push_back({canonical_name(package->name), "==" + package->version});
  }
  return change;
}

// A package that installed the library, and has lost it.
const Package* loser_of(const Environment& environment, const std::string& library) {
  for (const Package* package : environment.all())
    for (const std::string& path : package->missing)
      if (file_name(path) == library)
        return package;
  return nullptr;
}

std::string supply_remedy(const Environment& environment, const Installed& installed) {
  const Strings& libraries = installed.loaded.obstacle.libraries;
  for (const std::string& library : libraries)
    if (const Package* loser = loser_of(environment, library))
      return reinstall_remedy(environment, *loser);
  if (const auto& [name, cuda] = environment.framework; !cuda && installed.uses.count(name))
    return "install a build of " + name + " with CUDA, or builds of both without, from " +
           known(name).page;
  const Change change =
      installed.package.installer == Installer::conda ? Change() : provide(environment, installed);
  const std::string command = instruction(change, installed.package, environment.layout);
  const std::string names = first_and_more(libraries);
  if (command.empty())
    return "install what has " + names + ", and put its folder on " + kSearchPath +
           "; or install a build for the libraries that are here";
  if (change.kind == Change::Kind::restore)
    return with_instruction("install what it requires", command);
  return with_instruction("install " + names +
                              ", and put its folder, under site-packages/nvidia, on " + kSearchPath,
                          command);
}

} // namespace

std::string first_and_more(const Strings& names) {
  const size_t more = names.size() - 1;
  return names.front() + (more ? " and " + std::to_string(more) + " more" : "");
}

std::string with_instruction(const std::string& way, const std::string& instruction) {
  return instruction.empty() ? way : way + ". " + instruction;
}

std::string reinstall_remedy(const Environment& environment, const Package& package) {
  if (package.editable)
    return "build " + package.name + " again";
  if (package.facts().nvidia && !package.overwritten.empty())
    if (const std::string& writer = package.overwritten.begin()->second;
        requirement_for(environment, canonical_name(writer)) &&
        requirement_for(environment, canonical_name(package.name)))
      return "give what needs " + package.name + " and what needs " + writer +
             " an environment each, as both write the same files";
  // Uninstalling one of two packages that share a file removes it, so all that lost one go
  // together.
  std::vector<const Package*> damaged{&package};
  for (const Installed& each : environment.packages)
    if (package.facts().nvidia && each.facts().nvidia && each.package.name != package.name &&
        each.package.installer == package.installer &&
        (each.loaded.obstacle || !each.package.overwritten.empty()))
      damaged.push_back(&each.package);
  std::sort(damaged.begin(), damaged.end(),
            [](const Package* a, const Package* b) { return a->name < b->name; });
  Change change = reinstall(damaged);
  std::string way =
      "install " + (damaged.size() > 1 ? "NVIDIA's libraries" : package.name) + " again";
  // Uninstalling one of NVIDIA's would gain nothing, as it is then a leftover.
  if (!package.overwritten.empty() && !package.facts().nvidia) {
    const std::string& writer = package.overwritten.begin()->second;
    way = "uninstall " + writer + ", and " + way;
    if (!change.wanted.empty())
      change.removed = {canonical_name(writer)};
  }
  return with_instruction(way, instruction(change, package, environment.layout));
}

std::string obstacle_cause(const Installed& installed) {
  const Obstacle& obstacle = installed.loaded.obstacle;
  const std::string file = file_name(obstacle.path);
  switch (obstacle.kind) {
  case Obstacle::Kind::not_found:
    return first_and_more(obstacle.libraries) + " not found, for " + file;
  case Obstacle::Kind::gone:
    return file + " was removed";
  case Obstacle::Kind::overwritten:
    return file + " was overwritten by " + installed.package.overwritten.at(obstacle.path);
  default:
    return "it has no library for CUDA " + obstacle.cuda.str();
  }
}

std::string obstacle_remedy(const Environment& environment, const Installed& installed) {
  const Obstacle& obstacle = installed.loaded.obstacle;
  const std::string& variable = installed.facts().per_cuda_variable;
  if (obstacle.kind == Obstacle::Kind::not_found)
    return supply_remedy(environment, installed);
  if (obstacle.kind != Obstacle::Kind::other_cuda || !installed.package.missing.empty())
    return reinstall_remedy(environment, installed.package);
  if (!system::variable(variable.c_str()).empty())
    return "unset " + variable;
  return "install a release with a library for CUDA " + std::to_string(obstacle.cuda.major);
}

} // namespace cuda_arch
