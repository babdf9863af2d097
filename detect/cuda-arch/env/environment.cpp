#include "env/environment.hpp"

#include <algorithm>

#include "base/glob.hpp"
#include "env/metadata.hpp"

namespace cuda_arch {
namespace {

uint64_t bytes_of(const File& file) {
  uint64_t total = 0;
  for (const auto& [code, size] : file.sizes)
    total += size.stored;
  return total;
}

// Whether the commonest list of a partial file is one that does not load.
bool loses_its_list(const Judgement& judgement) {
  return std::any_of(judgement.problems.begin(), judgement.problems.end(), [&](const Problem& p) {
    return p.groups.front().fatbins > judgement.loading.front().fatbins;
  });
}

Standing standing_of(const Installed& installed, const Gpu& gpu, size_t index) {
  const Known& known = installed.facts();
  Standing standing;
  std::tuple<bool, Verdict, uint64_t> blame;
  uint64_t failing_bytes = 0;
  uint64_t all_bytes = 0;
  for (size_t i = 0; i < installed.files.size(); ++i) {
    const File& file = installed.files[i];
    const Judgement& judgement = file.judgements[index];
    const bool fails = judgement.verdict == Verdict::fails;
    standing.verdict = combine(standing.verdict, judgement.verdict);
    standing.failing += fails;
    all_bytes += bytes_of(file);
    failing_bytes += fails ? bytes_of(file) : 0;
    if (judgement.problems.empty())
      continue;
    const bool fatal = matches_any(known.main, file_name(file.path)) &&
                       (fails || (known.one_list && loses_its_list(judgement)));
    if (const std::tuple own(fatal, judgement.verdict, bytes_of(file)); own > blame) {
      blame = own;
      standing.culprit = i;
    }
  }
  if (std::get<bool>(blame))
    standing.verdict = Verdict::fails;
  if (standing.verdict == Verdict::fails && known.optional)
    standing.verdict = Verdict::partial;
  standing.mostly_fails = failing_bytes > all_bytes / 2;
  // One of NVIDIA's that has SASS only for older GPUs lacks kernels, rather than chooses them.
  const auto is_outdated = [&](const File& file) { return file.predates(gpu); };
  standing.excused = standing.verdict == Verdict::partial &&
                     (known.optional ||
                      (known.nvidia && !standing.failing &&
                       !std::all_of(installed.files.begin(), installed.files.end(), is_outdated)));
  return standing;
}

// A package's files with kernels. What is only for linking counts if there is nothing else.
std::vector<File> files_of(const Package& package,
                           const std::multimap<Text, const File*>& by_path) {
  std::vector<File> loaded;
  std::vector<File> linkable;
  for (const std::string& path : package.files) {
    const std::string members = path + "(";
    const auto add = [&](const File& file) {
      if (file.judgements.front().verdict != Verdict::none)
        (sort_of(path) == Sort::linkable ? linkable : loaded).push_back(file);
    };
    for (auto [each, end] = by_path.equal_range(path); each != end; ++each)
      add(*each->second);
    for (auto each = by_path.lower_bound(members);
         each != by_path.end() && starts_with(each->first, members); ++each)
      add(*each->second);
  }
  return loaded.empty() ? linkable : loaded;
}

void add_compilers(std::vector<Nvrtc>& compilers, const Package& package) {
  std::set<Version> versions;
  bool has_library = false;
  for (const std::string& path : package.files) {
    const std::string name = file_name(path);
    has_library = has_library || matches_any({"libnvrtc.so.*", "nvrtc64_*.dll"}, name);
    if (const Version version = nvrtc_version(name))
      versions.insert(version);
  }
  const Version own = Version::parse(package.version);
  if (versions.empty() && has_library && own &&
      contains(canonical_name(package.name), "cuda-nvrtc"))
    versions.insert(own);
  for (const Version version : versions)
    compilers.push_back({version, package.str()});
}

// The worst first, and among those the packages that people install, before what comes with them.
bool comes_before(const Installed& one, const Installed& other) {
  const auto rank = [](const Installed& each) {
    const Standing& standing = each.standings[each.worst()];
    return std::tuple(!standing.excused && standing.verdict >= Verdict::partial,
                      standing.verdict == Verdict::fails, !each.facts().nvidia,
                      !each.facts().main.empty(), standing.verdict);
  };
  return rank(one) != rank(other) ? rank(one) > rank(other)
                                  : lower(one.package.name) < lower(other.package.name);
}

} // namespace

const Known& Installed::facts() const {
  return known(package.installer == Installer::none ? "" : package.name);
}

size_t Installed::worst() const {
  const auto milder = [](const Standing& a, const Standing& b) {
    return std::pair(a.verdict, !a.excused) < std::pair(b.verdict, !b.excused);
  };
  return static_cast<size_t>(std::max_element(standings.begin(), standings.end(), milder) -
                             standings.begin());
}

int Environment::exit_code() const {
  if (!survey.errors.empty())
    return 2;
  for (const Installed& each : packages)
    if (each.standings[each.worst()].verdict == Verdict::fails)
      return 1;
  return survey.doubts_unread() ? 2 : 0;
}

Version nvrtc_version(Text name) {
  if (starts_with(name, "libnvrtc")) { // libnvrtc.so.11.2 is the name of 11.2 to 11.8
    const Text number = after(name, ".so.");
    return number == "11.2" && !contains(name, "builtins") ? Version() : Version::parse(number);
  }
  if (!starts_with(name, "nvrtc-builtins"))
    return {};
  const int number = to_number(before(after(name, "64_"), ".")).value_or(0);
  return {number / 10, number % 10};
}

Environment judge_environment(const Layout& layout, const Gpus& gpus, const Progress& progress) {
  Inventory inventory = take_inventory(layout);
  std::set<std::string> paths;
  for (const Package& package : inventory.packages)
    paths.insert(package.files.begin(), package.files.end());

  Environment environment;
  environment.prefix = layout.prefix.string();
  environment.archives = inventory.archives;
  Survey& survey = environment.survey;
  survey = survey_found({paths.begin(), paths.end()}, gpus, progress);
  survey.errors.insert(survey.errors.end(), inventory.errors.begin(), inventory.errors.end());
  survey.unread.insert(survey.unread.end(), inventory.unread.begin(), inventory.unread.end());
  std::multimap<Text, const File*> by_path;
  for (const File& file : survey.files)
    by_path.emplace(file.path, &file);

  for (Package& package : inventory.packages) {
    add_compilers(environment.compilers, package);
    std::vector<File> files = files_of(package, by_path);
    if (files.empty()) {
      environment.others.push_back(std::move(package));
      continue;
    }
    Installed& installed =
        environment.packages.emplace_back(Installed{std::move(package), std::move(files), {}});
    for (size_t gpu = 0; gpu < gpus.size(); ++gpu)
      installed.standings.push_back(standing_of(installed, gpus[gpu], gpu));
  }
  std::stable_sort(environment.packages.begin(), environment.packages.end(), comes_before);
  return environment;
}

} // namespace cuda_arch
