#include "gpu/generations.hpp"

#include "gpu/table.hpp"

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

} // namespace cuda_arch
