#include "verdict/judge.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "binary/host.hpp"
#include "binary/image.hpp"
#include "binary/runtime.hpp"
#include "verdict/vendor.hpp"

namespace cuda_arch {
namespace {

// cuBLASLt has a thousand fatbins for other GPUs. Past this many, one of each list is opened.
constexpr size_t kExplained = 8;

std::string demangle(const std::string& symbol) {
  // Under separable compilation a static kernel's name gets a prefix.
  const size_t start = starts_with(symbol, "__nv_static_") ? symbol.find("__Z", 12) + 1 : 0;
  std::string mangled = symbol.substr(start);
  if (!starts_with(mangled, "_Z")) // or a kernel named "f" would become "float"
    return mangled;
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? std::string(plain.get()) : std::move(mangled);
}

struct Case {
  const Fatbin* fatbin;
  Ruling ruling;
  bool needed = false; // it does not load, and a partial file cannot do without it
};
using Cases = std::vector<Case>;
using Members = std::vector<const Case*>;

List list_of(const Fatbin& fatbin) {
  List list;
  for (const Image& image : fatbin.images)
    list.insert(image.code);
  return list;
}

bool has_compressed_sass(const Fatbin& fatbin) {
  return std::none_of(fatbin.images.begin(), fatbin.images.end(), [](const Image& image) {
    return image.code.kind == Kind::sass && image.compression == Compression::none;
  });
}

uint64_t smallest_image(const Case& each) {
  uint64_t size = UINT64_MAX;
  for (const Image& image : each.fatbin->images)
    size = std::min(size, image.size);
  return size;
}

// Opens as few images as it can, and each only once.
class Judge {
public:
  Judge(const Binary& subject, Detail wanted) : binary(subject), detail(wanted) {}

  Judgement on(const Gpu& gpu) {
    std::map<Role, Cases> by_role;
    for (const Fatbin& fatbin : binary.fatbins)
      by_role[fatbin.role].push_back({&fatbin, rule(fatbin.images, gpu, toolkit_of)});

    Cases cases = separable(by_role[Role::linked], by_role[Role::piece], gpu);
    // Separately compiled code stands where the device linker's does, or else first.
    const Cases& whole = by_role[Role::whole];
    const Cases& linked = by_role[Role::linked];
    const auto later = std::find_if(whole.begin(), whole.end(), [&](const Case& each) {
      return linked.empty() || each.fatbin > linked.front().fatbin;
    });
    cases.insert(cases.begin(), whole.begin(), later);
    cases.insert(cases.end(), later, whole.end());
    mark_needed(cases, gpu);
    cases.insert(cases.end(), by_role[Role::data].begin(), by_role[Role::data].end());
    if (cases.size() > kExplained) // only some will be opened, so let those be cheap
      std::stable_sort(cases.begin(), cases.end(), [](const Case& a, const Case& b) {
        return smallest_image(a) < smallest_image(b);
      });
    Judgement judgement = sum_up(cases);
    // A program without kernels stops all the same, but that says nothing of what it covers.
    if (judgement.verdict != Verdict::none || detail == Detail::causes)
      judge_runtime(judgement, gpu);
    return judgement;
  }

private:
  const Binary& binary;
  Detail detail;
  std::map<const Fatbin*, Contents> opened;
  std::map<std::tuple<Code, Version, Compression, bool>, Version> toolkits;
  std::optional<Version> runtime;
  std::optional<std::map<uint64_t, std::string>> origins;
  const ToolkitOf toolkit_of = [this](const Image& image) { return toolkit(image); };

  // One cubin answers for all of its target and format.
  Version toolkit(const Image& image) {
    const auto [known, is_new] = toolkits.try_emplace(
        {image.code, image.version, image.compression, image.is_concatenated()});
    if (is_new)
      known->second = read_contents(image).toolkit;
    return known->second;
  }

  const Contents& contents(const Fatbin& fatbin) {
    auto known = opened.find(&fatbin);
    if (known == opened.end())
      known = opened.emplace(&fatbin, read_contents(fatbin)).first;
    return known->second;
  }

  // Every program has a fatbin without kernels from its link step, for SASS only.
  bool matters(const Fatbin& fatbin) {
    const Contents& inside = contents(fatbin);
    if (fatbin.role == Role::piece)
      return !inside.device_runtime && (inside.exports || !inside.kernels.empty());
    if (fatbin.role == Role::data)
      return !inside.device_runtime &&
             !std::all_of(inside.kernels.begin(), inside.kernels.end(), is_profilers_kernel);
    return !inside.kernels.empty();
  }

  template <typename Test>
  bool any_that_matters(const Cases& cases, Test test) {
    return std::any_of(cases.begin(), cases.end(), [&](const Case& each) {
      return test(each.ruling.outcome) && matters(*each.fatbin);
    });
  }

  static bool fails(Outcome outcome) { return !passes(outcome); }

  static const Image* linkable(const Fatbin& piece, const Gpu& gpu) {
    const auto found =
        std::find_if(piece.images.begin(), piece.images.end(),
                     [&](const Image& image) { return fits(image.code, gpu.capability); });
    return found == piece.images.end() ? nullptr : &*found;
  }

  static void keep(Cases& cases, const std::function<bool(const Case&)>& wanted) {
    cases.erase(std::remove_if(cases.begin(), cases.end(), std::not_fn(wanted)), cases.end());
  }

  // Which fatbins decide for separately compiled code. The driver takes the device linker's SASS
  // if it can, and otherwise links the pieces again from their PTX.
  Cases separable(Cases linked, Cases pieces, const Gpu& gpu) {
    if (pieces.empty())
      return linked;
    if (linked.empty()) { // still to be linked, which turns LTO IR into SASS
      for (Case& piece : pieces)
        if (const Image* image = linkable(*piece.fatbin, gpu))
          if (piece.ruling.outcome == Outcome::not_covered)
            piece.ruling = {Outcome::ptx, image, {}};
      return pieces;
    }

    const auto loads = [](const Case& each) { return passes(each.ruling.outcome); };
    if (std::all_of(linked.begin(), linked.end(), loads)) {
      // The linker only warns when it leaves out a piece that has nothing for its target.
      keep(pieces,
           [&](const Case& piece) { return !loads(piece) && !linkable(*piece.fatbin, gpu); });
      linked.insert(linked.end(), pieces.begin(), pieces.end());
      return linked;
    }
    if (any_that_matters(pieces, fails)) { // one is enough to fail the link
      keep(pieces, std::not_fn(loads));
      return pieces;
    }
    if (any_that_matters(pieces, [](Outcome outcome) { return outcome == Outcome::ptx; }))
      return pieces;
    if (any_that_matters(linked, [](Outcome) { return true; }))
      return linked;
    // SASS that was never linked: no launch has shown that the driver would do it.
    for (Case& piece : pieces)
      piece.ruling = {};
    return pieces;
  }

  // `cases` are in the order of linking.
  void mark_needed(Cases& cases, const Gpu& gpu) {
    if (is_nvidias(binary.path) || !any_that_matters(cases, fails) ||
        !any_that_matters(cases, passes))
      return;
    std::vector<Part> parts;
    std::vector<Case*> sources;
    // The first of each kind that has kernels answers for those that follow it.
    std::map<std::tuple<List, bool, bool>, bool> is_vendors;
    for (Case& each : cases) {
      Part part{list_of(*each.fatbin), passes(each.ruling.outcome),
                has_compressed_sass(*each.fatbin)};
      const std::tuple kind(part.list, part.loads, part.compressed);
      if (!is_vendors.count(kind)) {
        if (!matters(*each.fatbin))
          continue;
        const Strings& kernels = contents(*each.fatbin).kernels;
        is_vendors[kind] = std::any_of(kernels.begin(), kernels.end(), is_nvidias_kernel);
      }
      part.nvidias = is_vendors[kind];
      parts.push_back(std::move(part));
      sources.push_back(&each);
    }
    for (const size_t index : needed_parts(parts, gpu.capability))
      sources[index]->needed = true;
  }

  static bool is_needed(const Case* each) { return each->needed; }

  std::string origin(const Fatbin& fatbin) {
    if (binary.format != Format::elf || fatbin.role == Role::data)
      return fatbin.member;
    if (!origins)
      origins = elf_origins(binary.source);
    return (*origins)[fatbin.address];
  }

  // Sorts fatbins by their lists, the commonest first, without those that are seen not to matter.
  std::vector<Members> by_list(const Members& cases) {
    std::map<List, Members> lists;
    size_t kept = 0;
    for (const Case* each : cases) {
      Members& members = lists[list_of(*each->fatbin)];
      if ((kept >= kExplained && !members.empty()) || matters(*each->fatbin)) {
        members.push_back(each);
        ++kept;
      }
    }
    std::vector<Members> sorted;
    for (auto& [list, members] : lists)
      if (!members.empty())
        sorted.push_back(std::move(members));
    std::stable_sort(sorted.begin(), sorted.end(),
                     [](const Members& a, const Members& b) { return a.size() > b.size(); });
    return sorted;
  }

  static Group group_of(const Members& members) {
    return {list_of(*members.front()->fatbin), members.size(),
            static_cast<size_t>(std::count_if(members.begin(), members.end(), is_needed))};
  }

  void add_example(Problem& problem, const Fatbin& fatbin) {
    const Contents& inside = contents(fatbin);
    if (!problem.toolkit)
      problem.toolkit = inside.toolkit;
    for (const Image& image : fatbin.images) // only a cubin names its toolkit
      if (!problem.toolkit && image.code.kind == Kind::ptx)
        problem.toolkit = cuda_for_isa(image.version);
    for (const std::string& kernel : inside.kernels)
      if (problem.kernels.size() < 3)
        add_once(problem.kernels, demangle(kernel));
    if (const std::string from = origin(fatbin); !from.empty())
      add_once(problem.origins, from);
  }

  Problem explain(Outcome reason, const Members& cases) {
    Problem problem;
    problem.reason = reason;
    const bool any_needed = std::any_of(cases.begin(), cases.end(), is_needed);
    size_t examples = 0;
    for (const Members& members : by_list(cases)) {
      problem.groups.push_back(group_of(members));
      problem.fatbins += members.size();
      for (const Case* each : members) {
        problem.driver = std::max(problem.driver, each->ruling.driver);
        problem.concatenated =
            problem.concatenated || (each->ruling.image && each->ruling.image->is_concatenated());
        if (each->needed == any_needed && examples < kExplained && matters(*each->fatbin)) {
          add_example(problem, *each->fatbin);
          ++examples;
        }
      }
    }
    return problem;
  }

  // The most that any of them asks of the driver.
  Version driver_for(const Members& loading) {
    std::multimap<Version, const Fatbin*, std::greater<>> needs;
    for (const Case* each : loading)
      needs.emplace(driver_needed(*each->ruling.image, toolkit_of), each->fatbin);
    for (const auto& [need, fatbin] : needs)
      if (matters(*fatbin))
        return need;
    return {};
  }

  Judgement sum_up(const Cases& cases) {
    std::map<Outcome, Members> groups;
    for (const Case& each : cases)
      groups[each.ruling.outcome].push_back(&each);

    constexpr std::array kPassing{Verdict::runs, Verdict::jit, Verdict::unverified};
    Judgement judgement;
    Members loading;
    for (const auto& [outcome, group] : groups) { // from best to worst
      const auto found = std::find_if(group.begin(), group.end(),
                                      [&](const Case* each) { return matters(*each->fatbin); });
      if (found == group.end())
        continue;
      if (passes(outcome)) {
        judgement.verdict = kPassing.at(static_cast<size_t>(outcome));
        judgement.uses = (*found)->ruling.image->code;
        loading.insert(loading.end(), found, group.end());
        continue;
      }
      // A runtime that is too new for the driver starts nothing, not even older cubins. Among
      // fatbins that are data, though, a program can pick by driver.
      const bool some_run = judgement.uses && (outcome < Outcome::driver_too_old ||
                                               (*found)->fatbin->role == Role::data);
      judgement.verdict = some_run ? Verdict::partial : Verdict::fails;
      judgement.incomplete =
          some_run && (judgement.incomplete || std::any_of(found, group.end(), is_needed));
      if (detail == Detail::causes)
        judgement.problems.push_back(explain(outcome, {found, group.end()}));
    }
    if (judgement.verdict == Verdict::fails)
      judgement.uses.reset();
    else
      judgement.driver = driver_for(loading);
    if (judgement.verdict == Verdict::partial && detail == Detail::causes)
      for (const Members& members : by_list(loading))
        judgement.loading.push_back(group_of(members));
    return judgement;
  }

  void judge_runtime(Judgement& judgement, const Gpu& gpu) {
    if (!runtime) // NVIDIA's libraries have that of the toolkit that compiled their kernels
      runtime = is_nvidias(binary.path) ? Version() : linked_runtime(binary);
    if (!*runtime)
      return;
    const Version needed = shortfall(gpu.driver, *runtime);
    if (!needed) {
      if (judgement.verdict != Verdict::fails)
        judgement.driver = std::max(judgement.driver, first_driver(*runtime));
      return;
    }
    std::vector<Problem> problems = std::move(judgement.problems);
    const bool is_told = std::any_of(problems.begin(), problems.end(), [&](const Problem& each) {
      return each.reason == Outcome::driver_too_old && each.driver >= needed;
    });
    if (judgement.verdict == Verdict::partial && !judgement.incomplete && !is_told)
      problems.clear(); // what is spare is no cause
    if (!is_told && detail == Detail::causes) {
      Problem& problem = problems.emplace_back();
      problem.reason = Outcome::driver_too_old;
      problem.driver = needed;
      problem.runtime = *runtime;
    }
    judgement = {Verdict::fails, std::nullopt, {}, false, std::move(problems), {}};
  }
};

} // namespace

const char* name(Verdict verdict) {
  constexpr std::array names{"none", "runs", "jit", "unverified", "partial", "fails"};
  return names.at(static_cast<size_t>(verdict));
}

Verdict combine(Verdict one, Verdict other) {
  const auto [better, worse] = std::minmax(one, other);
  const bool mixed = worse == Verdict::fails && better != worse && better != Verdict::none;
  return mixed ? Verdict::partial : worse;
}

std::vector<Judgement> judge(const Binary& binary, const Gpus& gpus, Detail detail) {
  Judge judge(binary, detail);
  std::vector<Judgement> judgements;
  for (const Gpu& gpu : gpus)
    judgements.push_back(judge.on(gpu));
  return judgements;
}

} // namespace cuda_arch
