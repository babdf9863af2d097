#include "env/environment.hpp"

#include <algorithm>

#include "env/usage.hpp"

namespace cuda_arch {
namespace {

Framework find_framework(const Layout& layout, const Packages& packages) {
  for (const Package& package : packages) {
    const std::string& file = package.facts().cuda_file;
    for (const Site& site : layout.sites)
      if (!file.empty() && is_file(site.folder / file))
        return {package.name, read_cuda_version(text_of(site.folder / file))};
  }
  return {};
}

// A library that was installed empty has lost nothing.
bool is_placeholder(const Package& package, const std::string& path) {
  const auto recorded = package.sizes.find(path);
  std::error_code ignored;
  return recorded != package.sizes.end() && recorded->second == 0 && fs::is_empty(path, ignored);
}

Survey read_files(const Inventory& inventory, const Links& links, const Gpus& gpus,
                  const Progress& progress) {
  const Strings outside = links.outside();
  std::set<std::string> paths(outside.begin(), outside.end());
  for (const Package& package : inventory.packages)
    for (const std::string& path : package.files)
      if (!is_placeholder(package, path))
        paths.insert(path);
  Survey survey = survey_found({paths.begin(), paths.end()}, gpus, progress);
  survey.errors.insert(survey.errors.end(), inventory.errors.begin(), inventory.errors.end());
  survey.unread.insert(survey.unread.end(), inventory.unread.begin(), inventory.unread.end());
  return survey;
}

// A package without kernels, such as a binding to cuBLAS, stops all the same if its CUDA runtime is
// too new for the driver. That takes reading more of a file, so it is not asked of the others.
void judge_runtimes(std::vector<Loaded>& loaded, const Packages& packages, const Links& links,
                    const Gpus& gpus, const Progress& progress) {
  std::vector<size_t> without_kernels;
  std::set<std::string> paths;
  for (size_t i = 0; i < packages.size(); ++i) {
    const bool has_own_code = !loaded[i].files.empty() && loaded[i].files.front().needed_by.empty();
    if (has_own_code || loaded[i].obstacle || packages[i].facts().nvidia)
      continue;
    without_kernels.push_back(i);
    for (const auto& [name, path] : packages[i].libraries)
      paths.insert(path);
  }
  const std::vector<File> stopped =
      with_newer_runtime({paths.begin(), paths.end()}, gpus, progress);
  for (const size_t i : without_kernels)
    add_stopped(loaded[i], packages[i], stopped, links);
}

// Changing PyTorch to another major version of CUDA leaves the old one's libraries installed. One
// that nothing requires or links may still be opened by name, but only by code for its own version.
class Leftovers {
public:
  Leftovers(const std::vector<Installed>& judged, const Packages& packages, const Usage& usage) {
    std::vector<const Package*> users;
    for (const Package& package : packages)
      if (!package.facts().serves)
        users.push_back(&package);
    used = usage.used_by(users);
    for (const Installed& each : judged)
      if (!each.facts().serves && !each.facts().optional)
        majors.merge(each.majors());
  }

  bool include(const Package& package, std::set<int> own) const {
    // The name also tells for one whose files another package has overwritten or removed.
    const std::string name = canonical_name(package.name);
    if (const std::optional<int> named = to_number(after(split(name, '-').back(), "cu")))
      own = {*named};
    const auto is_in_use = [&](int major) { return major == 0 || majors.count(major); };
    return package.facts().serves && !used.count(name) && !majors.empty() && !majors.count(0) &&
           !own.empty() && std::none_of(own.begin(), own.end(), is_in_use);
  }

private:
  std::set<std::string> used;
  std::set<int> majors;
};

// The worst first, and among those the packages that people install, before what comes with them.
bool comes_before(const Installed& one, const Installed& other) {
  const auto rank = [](const Installed& each) {
    const Standing& standing = each.standings[each.worst()];
    return std::tuple(!standing.excused && standing.verdict >= Verdict::partial,
                      standing.verdict == Verdict::fails, !each.facts().nvidia,
                      each.facts().setting_for_dependents, !each.facts().main.empty(),
                      standing.verdict);
  };
  return rank(one) != rank(other) ? rank(one) > rank(other)
                                  : lower(one.package.name) < lower(other.package.name);
}

void sort_in(Environment& environment, Installed installed, const Leftovers& leftovers) {
  const Package& package = installed.package;
  const std::vector<Compiler> compilers = bundled_compilers(package);
  std::set<int> majors = installed.majors();
  for (const Compiler& compiler : compilers)
    majors.insert(compiler.version.major);
  if (leftovers.include(package, majors)) {
    environment.leftovers.push_back(package);
    return;
  }
  environment.compilers.insert(environment.compilers.end(), compilers.begin(), compilers.end());
  if (const std::vector<Library>& lacking = installed.loaded.unloadable; !lacking.empty())
    environment.unloadable.emplace(package.str(), lacking.front());
  if (installed.loaded.files.empty() && !installed.loaded.obstacle) {
    environment.others.push_back(package);
    return;
  }
  for (size_t i = 0; i < environment.survey.gpus.size(); ++i)
    installed.standings.push_back(
        standing_of(package.facts(), installed.loaded, environment.survey, i));
  environment.packages.push_back(std::move(installed));
}

} // namespace

size_t Installed::worst() const {
  const auto milder = [](const Standing& a, const Standing& b) {
    return std::pair(a.verdict, !a.excused) < std::pair(b.verdict, !b.excused);
  };
  return static_cast<size_t>(std::max_element(standings.begin(), standings.end(), milder) -
                             standings.begin());
}

std::set<int> Installed::majors() const {
  std::set<int> all;
  for (const File& file : loaded.files) {
    if (!file.needed_by.empty() && !all.empty())
      break; // its own come first, and say what it was built for
    const Judgement& judgement = file.judgements.front();
    Version newest = judgement.driver; // a library may keep objects from an earlier release
    for (const Problem& problem : judgement.problems)
      newest = std::max({newest, problem.toolkit, problem.runtime});
    all.insert(newest.major);
  }
  if (all.size() > 1)
    all.erase(0);
  return all;
}

std::vector<const Package*> Environment::all() const {
  std::vector<const Package*> found;
  found.reserve(packages.size() + others.size() + leftovers.size());
  for (const Installed& each : packages)
    found.push_back(&each.package);
  for (const Packages* list : {&others, &leftovers})
    for (const Package& package : *list)
      found.push_back(&package);
  return found;
}

const Package* Environment::find(Text name) const {
  for (const Package* package : all())
    if (canonical_name(package->name) == canonical_name(name))
      return package;
  return nullptr;
}

int Environment::exit_code() const {
  if (survey.is_inconclusive())
    return 2;
  for (const Installed& each : packages)
    if (each.standings[each.worst()].verdict == Verdict::fails)
      return 1;
  return !survey.errors.empty() || survey.doubts_unread() ? 2 : 0;
}

Environment judge_environment(const Layout& layout, const Gpus& gpus, bool allow_partial,
                              const Progress& progress) {
  const Inventory inventory = take_inventory(layout);
  const Packages& packages = inventory.packages;
  const Links links(layout, packages);

  Environment environment;
  environment.layout = layout;
  environment.archives = inventory.archives;
  environment.survey = read_files(inventory, links, gpus, progress);
  environment.survey.allow_partial = allow_partial;
  environment.framework = find_framework(layout, packages);
  if (environment.framework.cuda)
    environment.nvcc = extension_compiler(layout.prefix);

  FilesByPath files;
  for (const File& file : environment.survey.files)
    files.emplace(file.path, &file);
  std::vector<Loaded> loaded;
  for (const Package& package : packages)
    loaded.push_back(find_loaded(package, files, links, environment.framework.cuda));
  judge_runtimes(loaded, packages, links, gpus, progress);
  const Usage usage(packages, loaded, links);
  std::vector<Installed> judged;
  for (size_t i = 0; i < packages.size(); ++i) {
    const Package& package = packages[i];
    Installed& each = judged.emplace_back();
    each.package = package;
    each.loaded = std::move(loaded[i]);
    if (!each.loaded.files.empty() || each.loaded.obstacle)
      each.uses = usage.used_by({&package});
    environment.linked[canonical_name(package.name)] = usage.linked_by(package);
  }
  const Leftovers leftovers(judged, packages, usage);
  for (Installed& each : judged)
    sort_in(environment, std::move(each), leftovers);
  std::stable_sort(environment.packages.begin(), environment.packages.end(), comes_before);
  return environment;
}

} // namespace cuda_arch
