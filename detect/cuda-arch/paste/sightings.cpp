#include "paste/sightings.hpp"

#include <algorithm>

#include "base/code.hpp"
#include "base/limits.hpp"
#include "gpu/names.hpp"

namespace cuda_arch {
namespace {

// An old driver knows no compute_cap, and -L only helps with a name that was cut.
std::string add_query(Text name) {
  return std::string("add to the text the output of this on that machine") +
         (is_cut(name) ? " (an old driver has only nvidia-smi -L)" : "") +
         ": nvidia-smi --query-gpu=name,compute_cap,driver_version --format=csv";
}

// All of a name, or what is left of one that was cut.
Text beginning(Text name) {
  return is_cut(name) ? name.substr(0, name.size() - 3) : name;
}

// Whether another sighting tells more of a GPU that is known only by name.
bool says_more(const Sighting& other, const Sighting& gpu, const Capabilities& meanings) {
  const bool same_place = !other.index || !gpu.index || other.index == gpu.index;
  if (other.name.empty())
    return same_place && meanings.size() > 1 && meanings.count(other.capability);
  if (!is_cut(gpu.name))
    return other.name == gpu.name && other.capability;
  return same_place && !is_cut(other.name) && starts_with(other.name, beginning(gpu.name)) &&
         (other.trust == Trust::certain || meanings.size() != 1);
}

bool differ(const Driver& a, const Driver& b) {
  return (!a.version.empty() && !b.version.empty() && a.version != b.version) ||
         (a.cuda && b.cuda && a.cuda != b.cuda);
}

bool is_described(const Sighting& gpu, const Driver& driver, const Gpus& described) {
  return std::any_of(described.begin(), described.end(), [&](const Gpu& other) {
    if (differ(driver, other.driver))
      return false;
    return gpu.capability ? other.capability == gpu.capability
                          : contains(other.name, beginning(gpu.name));
  });
}

// The capabilities that `named` gives an ambiguous name.
Capabilities settle(const std::string& name, const Capabilities& meanings, const Gpus& named) {
  if (meanings.empty())
    throw Error(why_unresolved(name) +
                " In place of --machine, give its capability and driver, as in --gpu 8.6 --driver "
                "12.4, or " +
                add_query(name));
  Capabilities chosen;
  for (const Gpu& gpu : named)
    if (meanings.count(gpu.capability))
      chosen.insert(gpu.capability);
  if (chosen.empty())
    throw Error(why_unresolved(name) + " Say which by adding an option such as --gpu " +
                dotted(*meanings.rbegin()) + ", or " + add_query(name));
  return chosen;
}

// The GPUs of one machine. A capability without a name is taken to be that of a GPU with one.
Gpus resolve(const std::vector<Sighting>& seen, const Driver& driver, const Gpus& named) {
  Gpus gpus;
  std::map<std::string, Capabilities> known;
  for (const Sighting& gpu : seen) {
    if (gpu.capability && !gpu.name.empty())
      add_gpu(gpus, make_gpu(gpu.name, gpu.capability, driver));
    if (gpu.capability)
      continue;
    if (!known.count(gpu.name))
      known[gpu.name] = look_up(gpu.name);
    const Capabilities& meanings = known[gpu.name];
    const auto better = [&](const Sighting& other) { return says_more(other, gpu, meanings); };
    if (std::any_of(seen.begin(), seen.end(), better))
      continue;
    if (meanings.size() == 1) {
      add_gpu(gpus, named_gpu(gpu.name, *meanings.begin(), driver));
      continue;
    }
    for (const int capability : settle(gpu.name, meanings, named)) {
      Gpu settled = make_gpu(gpu.name, capability, driver);
      settled.settled = true;
      add_gpu(gpus, settled);
    }
  }
  for (const Sighting& gpu : seen)
    if (gpu.name.empty() && !is_described(gpu, driver, gpus))
      add_gpu(gpus, make_gpu("", gpu.capability, driver));
  return gpus;
}

// Whether a doubtful name is the full one of a GPU that was cut short beyond recognition.
bool completes(const Sighting& name, const std::vector<Sighting>& seen) {
  const auto is_cut_from = [&](const Sighting& gpu) {
    return is_cut(gpu.name) && starts_with(name.name, beginning(gpu.name));
  };
  const auto cut = std::find_if(seen.begin(), seen.end(), is_cut_from);
  return cut != seen.end() && look_up(cut->name).size() > 1;
}

} // namespace

void Sightings::see(Sighting gpu) {
  Machine& machine = machines.back();
  gpu.name = std::string(trim(gpu.name).substr(0, 256));
  if (gpu.name.empty() && !gpu.capability)
    return;
  if ((gpu.name.empty() || gpu.trust == Trust::doubtful) && !gpu.index)
    gpu.index = machine.nameless++ % static_cast<int>(limit::kGpus);
  const auto alike = [&](const Sighting& other) {
    return other.index == gpu.index && other.capability == gpu.capability &&
           other.trust == gpu.trust && other.name == gpu.name;
  };
  if (std::any_of(machine.seen.begin(), machine.seen.end(), alike))
    return;
  if (++count > limit::kSightings)
    throw Error("it mentions more GPUs than the limit of " + std::to_string(limit::kSightings));
  machine.seen.push_back(gpu);
}

void Sightings::see_driver(const Driver& driver) {
  if (differ(driver, machines.back().driver))
    start_machine();
  if (!driver.version.empty())
    machines.back().driver.version = driver.version;
  if (driver.cuda)
    machines.back().driver.cuda = driver.cuda;
}

void Sightings::add_to(Gpus& gpus, const Driver& fallback, const Gpus& named) const {
  const Gpus described = gpus;
  bool any_certain = !described.empty();
  for (const Machine& machine : machines)
    for (const Sighting& gpu : machine.seen)
      any_certain = any_certain || gpu.trust == Trust::certain;

  const auto counts = [&](const Sighting& gpu) {
    const bool as_printed = gpu.capability && (gpu.name.empty() || looks_like_a_product(gpu.name));
    return gpu.trust == Trust::certain ||
           (!any_certain && (gpu.trust == Trust::likely || !has_prose || as_printed));
  };

  for (const Machine& machine : machines) {
    std::vector<Sighting> seen;
    for (const Sighting& gpu : machine.seen)
      if (!is_described(gpu, machine.driver, described) &&
          (counts(gpu) || completes(gpu, machine.seen)))
        seen.push_back(gpu);
    for (const Gpu& gpu : resolve(seen, machine.driver.given() ? machine.driver : fallback, named))
      add_gpu(gpus, gpu);
  }
}

} // namespace cuda_arch
