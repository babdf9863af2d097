#include "run/owners.hpp"

#include "env/report/advice.hpp"

namespace cuda_arch {
namespace {

// The environment or site that a file lies in, or nothing.
fs::path enclosing_environment(const fs::path& file) {
  for (fs::path folder = file.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (is_one_of(file_name(folder), {"site-packages", "dist-packages"}))
      return environment_of(folder).empty() ? folder : environment_of(folder);
    if (is_file(folder / "pyvenv.cfg") || is_folder(folder / "conda-meta"))
      return folder;
  }
  return {};
}

bool is_named_python(const std::string& path) {
  const std::string name = file_name(path);
  return starts_with(name, "python") || starts_with(name, "libpython");
}

// What `env` advises if that file, for that problem, is what fails the package.
Strings remedies_for(const Environment& environment, Installed installed, const std::string& path,
                     const Problem& problem) {
  std::vector<File>& files = installed.loaded.files;
  for (size_t i = 0; i < files.size(); ++i)
    if (files[i].path == path) {
      files[i].judgements.front().problems = {problem};
      Standing& standing = installed.standings.front();
      standing.verdict = Verdict::fails;
      standing.culprit = i;
      standing.obstructed = false;
      return remedies(environment, installed, 0);
    }
  return {};
}

std::optional<Owner> owner_in(const Environment& environment, const std::string& path,
                              const Problem* problem) {
  for (const Package* package : environment.all()) {
    if (!package->files.count(path) || package->overwritten.count(path))
      continue;
    Owner owner;
    if (package->installer != Installer::none)
      owner.package = package->str();
    for (const Installed& each : environment.packages)
      if (&each.package == package) {
        owner.is_optional = each.standings.front().verdict != Verdict::fails;
        owner.is_excused = each.standings.front().excused;
        if (problem)
          owner.remedies = remedies_for(environment, each, path, *problem);
      }
    return owner;
  }
  return std::nullopt;
}

} // namespace

const std::optional<Environment>& Owners::judge(const std::optional<std::string>& prefix,
                                                const Gpu& gpu) {
  const auto [known, is_new] = judged.try_emplace({prefix, gpu.capability});
  try {
    if (is_new)
      known->second = judge_environment(find_layout(prefix), {gpu}, false, [](size_t, size_t) {});
  } catch (const Error&) { // it is none after all, and the file is explained by itself
    known->second.reset();
  }
  return known->second;
}

// Far quicker than judging it.
const std::set<std::string>& Owners::files_of(const std::optional<std::string>& prefix) {
  const auto [known, is_new] = listed.try_emplace(prefix);
  try {
    if (is_new)
      for (Package& package : take_inventory(find_layout(prefix)).packages)
        known->second.merge(package.files);
  } catch (const Error&) { // there is no such environment
    known->second.clear();
  }
  return known->second;
}

Owner Owners::find(const std::string& path, const Process* user, const Gpu& gpu,
                   const Problem* problem) {
  const fs::path file = resolved(path);
  std::vector<std::optional<std::string>> prefixes;
  if (const fs::path around = enclosing_environment(file); !around.empty())
    prefixes.emplace_back(around.string());
  // An editable install lies outside its environment: the command's, or else the active one.
  const auto is_python = [](const LoadedFile& each) { return is_named_python(each.path); };
  if (user && std::any_of(user->files.begin(), user->files.end(), is_python)) {
    const fs::path own =
        enclosing_environment(fs::absolute(fs::path(".") / command).lexically_normal());
    const std::optional<std::string> prefix =
        own.empty() ? std::nullopt : std::optional(own.string());
    if (files_of(prefix).count(file.generic_string()))
      prefixes.push_back(prefix);
  }
  for (const std::optional<std::string>& prefix : prefixes)
    if (const std::optional<Environment>& environment = judge(prefix, gpu))
      if (const std::optional<Owner> owner = owner_in(*environment, file.generic_string(), problem))
        return *owner;
  return {};
}

} // namespace cuda_arch
