#include "verdict/judge.hpp"

#include <algorithm>
#include <array>

#include "binary/runtime.hpp"
#include "verdict/explain.hpp"
#include "verdict/rulings.hpp"
#include "verdict/vendor.hpp"

namespace cuda_arch {
namespace {

uint64_t smallest_image(const Case& each) {
  uint64_t size = UINT64_MAX;
  for (const Image& image : each.fatbin->images)
    size = std::min(size, image.size);
  return size;
}

class Judge {
public:
  Judge(const Binary& subject, Detail wanted) : binary(subject), detail(wanted), opener(subject) {}

  Judgement on(const Gpu& gpu) {
    Cases cases = cases_on(gpu, binary, opener);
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
  Opener opener;
  std::optional<Version> runtime;
  const ToolkitOf toolkit_of = [this](const Image& image) { return opener.toolkit(image); };

  // The most that any of them asks of the driver.
  Version driver_for(const Members& loading) {
    std::multimap<Version, const Fatbin*, std::greater<>> needs;
    for (const Case* each : loading)
      needs.emplace(driver_needed(*each->ruling.image, toolkit_of), each->fatbin);
    for (const auto& [need, fatbin] : needs)
      if (opener.matters(*fatbin))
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
      const auto found = std::find_if(group.begin(), group.end(), [&](const Case* each) {
        return opener.matters(*each->fatbin);
      });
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
        judgement.problems.push_back(explain(opener, outcome, {found, group.end()}));
    }
    if (judgement.verdict == Verdict::fails)
      judgement.uses.reset();
    else
      judgement.driver = driver_for(loading);
    if (judgement.verdict == Verdict::partial && detail == Detail::causes)
      judgement.loading = groups_of(opener, loading);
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
    judgement = Judgement();
    judgement.verdict = Verdict::fails;
    judgement.problems = std::move(problems);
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
