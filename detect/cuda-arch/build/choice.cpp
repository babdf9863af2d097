#include "build/choice.hpp"

#include "gpu/table.hpp"

namespace cuda_arch {
namespace {

int own_architecture(int capability) {
  const int other = facts(capability).builds_as;
  return other ? other : capability;
}

// The one code that serves a GPU best, unless the toolkit has dropped it.
std::optional<Code> best_code(int capability, const Nvcc& nvcc) {
  if (const int own = own_architecture(capability); nvcc.architectures.count(own))
    return Code{Kind::sass, own};
  if (const Version last = facts(capability).last; last && nvcc.version > last)
    return std::nullopt;
  for (auto lower = nvcc.architectures.rbegin(); lower != nvcc.architectures.rend(); ++lower)
    if (*lower < capability && !facts(*lower).tegra)
      return Code{fits({Kind::sass, *lower}, capability) ? Kind::sass : Kind::ptx, *lower};
  return std::nullopt;
}

// Thor is 10.1 up to CUDA 12.9. Where no driver says which it is, the toolkit does.
Gpu as_numbered_by(const Nvcc& nvcc, Gpu gpu) {
  const int former = facts(gpu.capability).formerly;
  if (gpu.by_name && !gpu.driver.given() && former && facts(former).last >= nvcc.version)
    gpu.capability = former;
  return gpu;
}

Outcome outcome_of(const std::set<Code>& codes, const Gpu& gpu, Version toolkit) {
  const auto known = toolkits().find(toolkit);
  // Past the table, the two numbers are taken to go on rising together.
  const auto& [newest, last] = *toolkits().rbegin();
  const Version later_isa{last.ptx_isa.major + toolkit.major - newest.major, toolkit.minor};
  std::vector<Image> images;
  for (const Code& code : codes) {
    images.emplace_back().code = code;
    images.back().version = known == toolkits().end() ? later_isa : known->second.ptx_isa;
  }
  if (!dropped_by_driver(gpu) && shortfall(gpu.driver, toolkit))
    return Outcome::driver_too_old;
  return rule(images, gpu, [&](const Image& /*image*/) { return toolkit; }).outcome;
}

std::optional<Objection> object_to(const std::set<Code>& codes, const Gpu& gpu, const Nvcc& nvcc,
                                   bool warns) {
  const auto suits = [&](const Code& code) { return fits(code, gpu.capability); };
  // A card that only drives the display must not keep the others from a build.
  if (std::none_of(codes.begin(), codes.end(), suits))
    return Objection{"gpu-too-old", gpu, codes.empty() || !(warns || gpu.detected)};
  const Outcome outcome = outcome_of(codes, gpu, nvcc.version);
  if (!passes(outcome))
    return Objection{name(outcome), gpu, !warns};
  if (dropped_by_driver(gpu))
    return Objection{name(Outcome::driver_too_new), gpu, false};
  // A Jetson whose driver is not known may have a cuda-compat package.
  if (const Capability& known = facts(gpu.capability);
      known.tegra && !gpu.driver.cuda && known.last_driver_cuda &&
      known.last_driver_cuda < first_driver(nvcc.version))
    return Objection{name(Outcome::driver_too_old), gpu, false};
  if (!nvcc.architectures.count(own_architecture(gpu.capability)))
    return Objection{"gpu-too-new", gpu, false};
  return std::nullopt;
}

} // namespace

Nvcc Nvcc::from_table(Version version) {
  Nvcc nvcc{"", version, {}};
  for (const auto& [capability, known] : all_facts())
    if (version >= known.first && (!known.last || known.last >= version) && !known.builds_as)
      nvcc.architectures.insert(capability);
  return nvcc;
}

bool Choice::is_refused() const {
  return std::any_of(objections.begin(), objections.end(),
                     [](const Objection& objection) { return objection.is_error; });
}

Choice choose(const Gpus& gpus, const Nvcc& nvcc, bool warns) {
  Choice choice;
  int highest = 0;
  for (const Gpu& gpu : gpus)
    if (const auto code = best_code(as_numbered_by(nvcc, gpu).capability, nvcc)) {
      choice.codes.insert(*code);
      highest = std::max(highest, code->capability);
    }
  if (highest)
    choice.codes.insert({Kind::ptx, highest});
  for (const Gpu& given : gpus) {
    const Gpu gpu = as_numbered_by(nvcc, given);
    const std::optional<Objection> objection = object_to(choice.codes, gpu, nvcc, warns);
    if (objection)
      choice.objections.push_back(*objection);
    if (!objection || objection->reason != "gpu-too-old")
      choice.gpus.push_back(gpu);
  }
  return choice;
}

std::string cmake_list(const std::set<Code>& codes) {
  std::map<std::pair<int, std::string>, std::string> endings;
  for (const Code& code : codes) {
    const auto [entry, is_first] = endings.try_emplace({code.capability, code.target()});
    const char* ending = code.kind == Kind::ptx ? "-virtual" : "-real";
    entry->second = is_first ? ending : "";
  }
  Strings entries;
  for (const auto& [architecture, ending] : endings)
    entries.push_back(architecture.second + ending);
  return join(entries, ";");
}

std::string torch_list(const Gpus& gpus, const std::string& given) {
  // PyTorch refuses a capability that it does not know. The hook makes up for a lower one.
  std::set<int> accepted;
  for (const Gpu& gpu : gpus) {
    int best = 0;
    for (const auto& [capability, known] : all_facts())
      if (known.torch &&
          (capability == gpu.capability || (capability < gpu.capability && !known.tegra)))
        best = capability;
    if (best)
      accepted.insert(best);
  }
  const std::string theirs = " " + replace_all(given, ";", " ");
  Strings entries;
  for (const int capability : accepted) {
    const std::string entry = dotted(capability);
    entries.push_back(contains(theirs, " " + entry + "a") ? entry + "a" : entry);
  }
  return entries.empty() ? "" : join(entries, ";") + "+PTX";
}

} // namespace cuda_arch
