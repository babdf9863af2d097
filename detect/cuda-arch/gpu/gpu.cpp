#include "gpu/gpu.hpp"

#include <algorithm>

#include "base/code.hpp"
#include "base/limits.hpp"
#include "gpu/names.hpp"

namespace cuda_arch {
namespace {

// From here up, a version is that of a Jetson's system.
constexpr int kFirstL4t = 20;

// Without what copying adds: a byte order mark, no-break spaces, quotes, outer blanks.
std::string tidy(Text given) {
  std::string text = replace_all(given, "\u00A0", " ");
  for (const Text mark :
       {"\uFEFF", "\\\"", "\\'", "\"", "'", "\u201C", "\u201D", "\u2018", "\u2019"})
    text = replace_all(text, mark, "");
  return std::string(trim(text));
}

// Windows' Device Manager shows 537.13 as 31.0.15.3713.
std::string from_device_manager(const std::vector<int>& parts) {
  if (parts.size() != 4 || parts[0] > 99 || parts[2] < 11 || parts[2] > 19 || parts[3] > 9999)
    return "";
  return std::to_string(parts[2] % 10 * 10000 + parts[3]).insert(3, ".");
}

} // namespace

Driver Driver::read(Text text) {
  const std::string spelled = lower(trim(text));
  const Text number =
      trim(starts_with(spelled, "cuda") ? Text(spelled).substr(4) : spelled, " -vr");
  const std::vector<int> parts = dotted_numbers(number);
  if (!parts.empty() && parts.size() <= 4 && parts[0] >= 100 && parts[0] <= 999)
    return {{}, std::string(number)};
  const Version cuda = Version::parse(number);
  return {cuda.major < kFirstL4t ? cuda : Version(), from_device_manager(parts)};
}

Driver Driver::parse(Text text) {
  const Driver driver = read(tidy(text));
  if (!driver.cuda && !numbered(driver.version).cuda)
    throw Error("the driver \"" + std::string(text) +
                "\" is neither a CUDA version like 12.4 nor a driver's number like 550.54.14");
  return driver;
}

Driver Driver::numbered(const std::string& version) {
  Driver driver{{}, version};
  const std::vector<int> parts = dotted_numbers(read(version).version);
  if (parts.empty())
    return driver;
  const int branch = parts.front();
  for (const auto& [cuda, toolkit] : toolkits())
    if (branch >= toolkit.driver)
      driver.cuda = cuda;
  driver.at_least = branch > toolkits().rbegin()->second.driver;
  return driver;
}

// Only Windows has drivers whose number goes past that of their branch.
std::string Driver::later_minors_need() const {
  const auto own = toolkits().find(cuda);
  const std::vector<int> number = dotted_numbers(version);
  if (own == toolkits().end() || number.size() < 2)
    return "";
  const std::string& needed = number[0] > own->second.driver
                                  ? own->second.later_minors_need_on_windows
                                  : own->second.later_minors_need;
  return number < dotted_numbers(needed) ? needed : "";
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

Gpu make_gpu(const std::string& name, int capability, Driver driver) {
  if (!driver.cuda && !facts(capability).tegra) // Jetson's numbers mean something else
    driver = Driver::numbered(driver.version);
  return {name, capability, driver};
}

Gpu named_gpu(const std::string& name, int listed, const Driver& driver) {
  const int former = facts(listed).formerly;
  const Version cuda = driver.cuda ? driver.cuda : Driver::numbered(driver.version).cuda;
  Gpu gpu = make_gpu(name, former && cuda && facts(former).last >= cuda ? former : listed, driver);
  gpu.by_name = true;
  return gpu;
}

Gpu parse_gpu(Text text, const Driver& driver) {
  const std::string name = tidy(text);
  if (const int capability = read_capability(name))
    return make_gpu("", capability, driver);
  const int number = to_number(name).value_or(0);
  if (number >= 10 && number <= 13)
    throw Error("\"" + name + "\" is ambiguous: write " + name + ".0 or " + dotted(number));
  const Capabilities found = look_up(name);
  if (found.size() != 1)
    throw Error(why_unresolved(name) + " Give the full name or the compute capability, as in " +
                "--gpu " + (found.empty() ? "8.6" : dotted(*found.rbegin())) +
                ". To see it, run on that machine: cuda-arch detect");
  return named_gpu(name, *found.begin(), driver);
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
