#include "verdict/coverage.hpp"

#include <algorithm>

#include "machine/table.hpp"

namespace cuda_arch {
namespace {

std::vector<int> known_capabilities() {
  constexpr int kLargest = 999; // as read_capability has it
  std::vector<int> all;
  for (int capability = 0; capability <= kLargest; ++capability)
    if (facts(capability).first)
      all.push_back(capability);
  return all;
}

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

Gpus all_gpus(const Driver& driver) {
  Gpus gpus;
  for (const int capability : known_capabilities()) {
    const Capability& known = facts(capability);
    const Driver last{known.tegra ? Version() : known.last_driver_cuda, ""};
    gpus.push_back(make_gpu("", capability, driver.given() ? driver : last));
  }
  return gpus;
}

Gpus gpus_of_generation(Text text, const Driver& driver) {
  std::string wanted(trim(replace_all(lower(text), "nvidia", "")));
  if (wanted == "ada lovelace" || wanted == "lovelace")
    wanted = "ada";
  if (wanted == "tesla") // better known as a brand, of many generations
    return {};
  Gpus gpus;
  for (const int capability : known_capabilities())
    if (const Capability& known = facts(capability);
        lower(known.generation) == wanted && !known.tegra)
      gpus.push_back(make_gpu(known.generation, capability, driver));
  return gpus;
}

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
