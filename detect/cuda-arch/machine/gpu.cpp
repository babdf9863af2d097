#include "machine/gpu.hpp"

#include <algorithm>
#include <set>

#include "base/code.hpp"
#include "base/limits.hpp"
#include "machine/table.hpp"

namespace cuda_arch {
namespace {

std::string without(std::string text, std::initializer_list<Text> parts) {
  for (const Text part : parts)
    text = replace_all(text, part, "");
  return text;
}

std::string key_of(Text name) {
  return without(lower(name), {"nvidia", " ", "-", "_", "(", ")"});
}

// "Quadro 6000" must not become a number, nor "Quadro GPU" any GPU.
std::string unbranded(const std::string& key) {
  const std::string rest = without(key, {"geforce", "tesla", "quadro"});
  return rest.find_first_not_of("0123456789") == std::string::npos || rest == "gpu" ? key : rest;
}

struct Index {
  std::map<std::string, std::set<int>> exact;
  std::map<std::string, std::set<int>> loose;
};

const Index& name_index() {
  static const Index index = [] {
    Index all;
    for (const auto& [name, capabilities] : products()) {
      const std::string key = key_of(name);
      all.exact[key].insert(capabilities.begin(), capabilities.end());
      all.loose[unbranded(key)].insert(capabilities.begin(), capabilities.end());
    }
    return all;
  }();
  return index;
}

int capability_of(const std::string& name) {
  const std::string ask = " On that machine, run: cuda-arch detect --json, or nvidia-smi -L, or "
                          "nvidia-smi --query-gpu=name,compute_cap,driver_version --format=csv";
  if (contains(name, "...") || contains(name, "\u2026"))
    throw Error("the name \"" + name + "\" is cut short." + ask);
  const std::vector<int> found = look_up(name);
  if (found.size() == 1)
    return found.front();

  Strings choices;
  for (const int capability : found)
    choices.push_back(dotted(capability));
  const std::string problem =
      found.empty() ? "is not a known GPU" : "is ambiguous: it may be " + join(choices, " or ");
  throw Error("\"" + name + "\" " + problem + ". Give the compute capability, as in --gpu " +
              (found.empty() ? "8.6" : choices.back()) +
              ". To see it, run on that machine: " + "cuda-arch detect");
}

} // namespace

bool Driver::is_number(Text text) {
  const std::vector<int> parts = dotted_numbers(text);
  return !parts.empty() && parts.size() <= 4 && parts[0] >= 100 && parts[0] <= 999;
}

Driver Driver::parse(Text text) {
  const std::string spelled = lower(trim(text));
  const Text number =
      trim(starts_with(spelled, "cuda") ? Text(spelled).substr(4) : spelled, " -vr");
  if (is_number(number))
    return {{}, std::string(number)};
  if (const Version cuda = Version::parse(number))
    return {cuda, ""};
  throw Error("the driver \"" + std::string(text) +
              "\" is neither a CUDA version like 12.4 nor a driver's number like 550.54.14");
}

Driver Driver::numbered(const std::string& version) {
  Driver driver{{}, version};
  if (!is_number(version))
    return driver;
  const int branch = dotted_numbers(version).front();
  for (const auto& [cuda, toolkit] : toolkits())
    if (branch >= toolkit.driver)
      driver.cuda = cuda;
  driver.at_least = branch > toolkits().rbegin()->second.driver;
  return driver;
}

std::string Driver::str() const {
  if (!cuda)
    return version.empty() ? "unknown" : version + " (CUDA version unknown)";
  const std::string level = "CUDA " + cuda.str() + (at_least ? " or later" : "");
  return version.empty() ? "for " + level : version + " (" + level + ")";
}

std::string Gpu::str() const {
  return name.empty() ? dotted(capability) : name + " (" + dotted(capability) + ")";
}

int read_capability(Text text) {
  const std::string spelled = lower(trim(text));
  const std::vector<int> parts = dotted_numbers(spelled);
  if (parts.size() == 2)
    return parts[0] >= 1 && parts[0] <= 99 && after(spelled, ".").size() == 1
               ? parts[0] * 10 + parts[1]
               : 0;
  // A bare 10 to 13 could be 1.2 or 12.0, and a bare number from 200 up is a product's.
  if (parts.size() == 1)
    return parts[0] >= 14 && parts[0] < 200 ? parts[0] : 0;
  for (const Text prefix : {"sm", "compute"}) {
    const int number = to_number(trim(after(spelled, prefix), "_-")).value_or(0);
    if (starts_with(spelled, prefix) && number >= 10 && number <= 999)
      return number;
  }
  return 0;
}

std::vector<int> look_up(Text name) {
  const Index& index = name_index();
  const std::string key = key_of(name);
  if (const auto found = index.exact.find(key); found != index.exact.end())
    return {found->second.begin(), found->second.end()};
  if (const auto found = index.loose.find(unbranded(key)); found != index.loose.end())
    return {found->second.begin(), found->second.end()};
  return {};
}

Gpu make_gpu(const std::string& name, int capability, Driver driver) {
  if (capability == 0) {
    capability = capability_of(name);
    // Thor is 10.1 up to CUDA 12.9 and 11.0 after. A reported number is never swapped.
    const int former = facts(capability).formerly;
    if (former && driver.cuda && facts(former).last >= driver.cuda)
      capability = former;
  }
  if (!driver.cuda && !facts(capability).tegra) // Jetson's numbers mean something else
    driver = Driver::numbered(driver.version);
  return {name, capability, driver};
}

Gpu parse_gpu(Text text, const Driver& driver) {
  const std::string name(trim(text));
  if (const int capability = read_capability(name))
    return make_gpu("", capability, driver);
  const int number = to_number(name).value_or(0);
  if (number >= 10 && number <= 13)
    throw Error("\"" + name + "\" is ambiguous: write " + name + ".0 or " + dotted(number));
  return make_gpu(name, 0, driver);
}

void add_gpu(Gpus& gpus, const Gpu& gpu) {
  const auto alike = [&](const Gpu& other) {
    return other.name == gpu.name && other.capability == gpu.capability &&
           other.driver.str() == gpu.driver.str();
  };
  if (std::any_of(gpus.begin(), gpus.end(), alike))
    return;
  if (gpus.size() == limit::kGpus)
    throw Error("more different GPUs than the limit of " + std::to_string(limit::kGpus));
  gpus.push_back(gpu);
}

} // namespace cuda_arch
