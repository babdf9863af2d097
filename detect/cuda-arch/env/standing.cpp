#include "env/standing.hpp"

#include "base/glob.hpp"
#include "verdict/vendor.hpp"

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
    return !p.groups.empty() && p.groups.front().fatbins > judgement.loading.front().fatbins;
  });
}

bool is_named_for_its_gpu(const File& file) {
  return std::any_of(file.images.begin(), file.images.end(), [&](const auto& entry) {
    return contains(before(file_name(file.path), "."), std::to_string(entry.first.capability));
  });
}

// One of NVIDIA's from outside the environment.
bool is_systems(const File& file) {
  return !file.needed_by.empty() && is_nvidias(file.path);
}

// A problem without lists is one of the whole file.
template <typename Test>
bool all_failing_lists(const Judgement& judgement, Test test) {
  return std::all_of(judgement.problems.begin(), judgement.problems.end(), [&](const Problem& p) {
    return !p.groups.empty() && std::all_of(p.groups.begin(), p.groups.end(),
                                            [&](const Group& group) { return test(group.list); });
  });
}

// Tells the files that a package needs on a GPU from those that it has for other GPUs.
class Extras {
public:
  Extras(const Known& known, const Loaded& loaded, const Survey& survey, size_t gpu_index)
      : package(known), capability(survey.gpus[gpu_index].capability), index(gpu_index),
        allow_partial(survey.allow_partial) {
    uint64_t broken = 0;
    uint64_t all = 0;
    for (const File& file : loaded.files) {
      has_main = has_main || is_main(file);
      all += bytes_of(file);
      if (is_broken(file))
        broken += bytes_of(file);
      else
        add_loading(file);
    }
    mostly_broken = broken > all / 2;
    const auto loads = [&](const std::string& path) { return loading_paths.count(path) != 0; };
    for (const auto& [root, paths] : loaded.linked)
      if (loads(root) || std::any_of(paths.begin(), paths.end(), loads))
        bound.insert(paths.begin(), paths.end());
  }

  bool is_fatal(const File& file) const {
    const Judgement& judgement = file.judgements[index];
    if (!is_broken(file))
      return false;
    // Nobody picks what is linked, unless it has a name such as libk_sm80.so.
    const bool is_bound = bound.count(file.path) && !is_nvidias(file.path) && !file.as_data &&
                          !is_named_for_its_gpu(file);
    if (!is_bound && loading_names.count(without_numbers(file.path)))
      return false;
    if (is_main(file) || !file.needed_by.empty())
      return true;
    if ((has_main && !is_bound) || file.as_data ||
        sort_of(file.path) == Sort::device) // the program picks
      return false;
    if (judgement.incomplete) // other files say nothing of a stale object in this one
      return true;
    if (package.nvidia) // only a and f targets are spare beside nothing
      return !all_failing_lists(judgement,
                                [&](const List& list) { return is_spare(list, {}, capability); });
    return !all_failing_lists(judgement, [&](const List& list) {
      return is_spare(list, loading, capability) ||
             (!is_bound && !mostly_broken && is_for_newer(list));
    });
  }

private:
  const Known& package;
  int capability;
  size_t index;
  bool allow_partial;
  bool has_main = false;
  bool mostly_broken = false; // by bytes
  std::vector<List> loading;
  std::set<std::string> loading_paths;
  std::set<std::string> loading_names; // without numbers
  std::set<std::string> bound;         // the files that are linked along with one that loads

  bool is_main(const File& file) const { return package.is_main(file.path); }

  bool is_broken(const File& file) const {
    const Judgement& judgement = file.judgements[index];
    if (judgement.verdict != Verdict::partial)
      return judgement.verdict == Verdict::fails;
    // NVIDIA's libraries choose their kernels, but not the modules of its packages for Python.
    const bool chooses = package.nvidia && matches_any({"lib*", "*.dll"}, file_name(file.path));
    return (judgement.incomplete && !chooses && !allow_partial) ||
           (package.one_list && is_main(file) && loses_its_list(judgement));
  }

  bool is_for_newer(const List& list) const {
    return std::all_of(list.begin(), list.end(),
                       [&](const Code& code) { return code.capability > capability; });
  }

  // The lists of NVIDIA's libraries, and of the system's, say nothing of the package's own.
  void add_loading(const File& file) {
    loading_paths.insert(file.path);
    loading_names.insert(without_numbers(file.path));
    if (is_nvidias(file.path) || !file.needed_by.empty())
      return;
    std::vector<List> lists;
    for (const Group& group : file.judgements[index].loading)
      lists.push_back(group.list);
    if (lists.empty()) { // all of it loads
      lists.emplace_back();
      for (const auto& [code, count] : file.images)
        lists.back().insert(code);
    }
    for (const List& list : lists)
      if (std::find(loading.begin(), loading.end(), list) == loading.end())
        loading.push_back(list);
  }
};

} // namespace

const Problem& main_problem(const File& file, const Gpu& gpu, size_t index) {
  const bool has_code = std::any_of(file.images.begin(), file.images.end(), [&](const auto& entry) {
    return fits(entry.first, gpu.capability);
  });
  const auto rank = [&](const Problem& problem) {
    const bool is_needed = std::any_of(problem.groups.begin(), problem.groups.end(),
                                       [](const Group& group) { return group.needed != 0; });
    return std::tuple(problem.reason == Outcome::driver_too_new,
                      problem.reason == Outcome::not_covered && (is_needed || !has_code),
                      problem.driver, problem.reason);
  };
  const std::vector<Problem>& problems = file.judgements[index].problems;
  return *std::max_element(problems.begin(), problems.end(),
                           [&](const Problem& a, const Problem& b) { return rank(a) < rank(b); });
}

Standing standing_of(const Known& facts, const Loaded& loaded, const Survey& survey, size_t index) {
  const Gpu& gpu = survey.gpus[index];
  const Extras extras(facts, loaded, survey, index);
  Standing standing;
  std::tuple<bool, Verdict, uint64_t> blame;
  for (size_t i = 0; i < loaded.files.size(); ++i) {
    const File& file = loaded.files[i];
    const Judgement& judgement = file.judgements[index];
    // That the system's cuBLAS keeps kernels for other GPUs is no news about a package.
    if (is_systems(file) && judgement.verdict == Verdict::partial &&
        !is_systems(loaded.files.front()))
      continue;
    standing.verdict = combine(standing.verdict, judgement.verdict);
    standing.failing += judgement.verdict == Verdict::fails;
    if (judgement.problems.empty())
      continue;
    if (const std::tuple own(extras.is_fatal(file), judgement.verdict, bytes_of(file));
        own > blame) {
      blame = own;
      standing.culprit = i;
    }
  }
  if (std::get<bool>(blame))
    standing.verdict = Verdict::fails;
  // Finding its libraries is no help if it has no code for the GPU either.
  standing.obstructed = loaded.obstacle && (standing.verdict != Verdict::fails ||
                                            loaded.obstacle.kind != Obstacle::Kind::not_found);
  if (loaded.obstacle)
    standing.verdict = Verdict::fails;
  if (standing.verdict == Verdict::fails && (facts.optional || loaded.are_plugins))
    standing.verdict = Verdict::partial;
  // One of NVIDIA's that has SASS only for older GPUs lacks kernels, rather than chooses them.
  const auto is_outdated = [&](const File& file) { return file.predates(gpu); };
  const std::vector<File>& files = loaded.files;
  const bool nvidias = facts.nvidia || std::all_of(files.begin(), files.end(), is_systems);
  standing.excused =
      standing.verdict == Verdict::partial &&
      (facts.optional || (nvidias && !std::all_of(files.begin(), files.end(), is_outdated)));
  return standing;
}

} // namespace cuda_arch
