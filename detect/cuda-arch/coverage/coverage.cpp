#include "coverage/coverage.hpp"

#include <algorithm>

#include "gpu/table.hpp"

namespace cuda_arch {
namespace {

Reach reach_of(const Survey& survey, size_t index, bool required) {
  Reach reach;
  reach.gpu = survey.gpus[index];
  for (const File& file : survey.files) {
    const Judgement& judgement = file.judgements[index];
    reach.verdict = combine(reach.verdict, judgement.verdict);
    reach.driver = std::max(reach.driver, judgement.driver);
    reach.refused = reach.refused || (required && survey.refuses(file, judgement));
    if (judgement.verdict >= Verdict::partial)
      (judgement.verdict == Verdict::fails ? reach.failing : reach.partial).push_back(&file);
    if (judgement.incomplete)
      reach.incomplete.push_back(&file);
  }
  if (reach.verdict == Verdict::none || reach.verdict == Verdict::fails)
    return reach;
  const Capability& capability = facts(reach.gpu.capability);
  reach.driver = std::max(reach.driver, capability.first);
  // A Jetson can get past its last JetPack only with a cuda-compat package.
  if (capability.tegra && capability.last_driver_cuda && !reach.gpu.driver.given() &&
      reach.driver > capability.last_driver_cuda)
    reach.verdict = std::max(reach.verdict, Verdict::unverified);
  return reach;
}

} // namespace

int Coverage::exit_code() const {
  if (survey.is_inconclusive())
    return 2;
  if (std::any_of(gpus.begin(), gpus.end(), [](const Reach& reach) { return reach.refused; }))
    return 1;
  if (!survey.errors.empty() || survey.doubts_unread())
    return 2;
  return survey.without_code.empty() ? 0 : 1;
}

Coverage cover(Survey survey, bool required) {
  Coverage coverage;
  coverage.survey = std::move(survey);
  for (size_t i = 0; i < coverage.survey.gpus.size(); ++i)
    coverage.gpus.push_back(reach_of(coverage.survey, i, required));
  for (const File& file : coverage.survey.files)
    for (const auto& [code, size] : file.sizes) {
      coverage.sizes[code].stored += size.stored;
      coverage.sizes[code].unpacked += size.unpacked;
    }
  return coverage;
}

} // namespace cuda_arch
