#include "run/inquiry.hpp"

#include "gpu/table.hpp"
#include "report/advice.hpp"
#include "run/listener/process.hpp"
#include "run/listener/protocol.hpp"
#include "verdict/vendor.hpp"

namespace cuda_arch {
namespace {

std::unique_ptr<Suspect> open_suspect(const std::string& path, const Source& source,
                                      const Gpu& gpu) {
  std::unique_ptr<Suspect> suspect;
  Visitor visitor;
  visitor.found = [&](const Binary& binary) {
    if (binary.path != path)
      return;
    Binary kept = binary;
    if (kept.fatbins.empty()) // so that hundreds of libraries do not stay open
      kept.source = Source();
    suspect = std::make_unique<Suspect>(std::move(kept), gpu);
  };
  visitor.failed = [](const std::string&, const std::string&) {};
  visitor.unread = [](const std::string&, const std::string&, bool) {};
  visitor.replaced = [](const std::set<std::string>&) {};
  scan(path, source, /*named=*/true, visitor);
  return suspect;
}

std::optional<Source> open_unchanged(const LoadedFile& file) {
  try {
    Source source = Source::open(file.path);
    return is_unchanged(file) ? std::optional(std::move(source)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Its build is PyTorch's, which takes no notice of CMake's list.
bool extends_torch(const std::string& path) {
  try {
    const Strings needed = read_needs(Source::open(path)).libraries;
    return std::count(needed.begin(), needed.end(), "libtorch_python.so") ||
           std::count(needed.begin(), needed.end(), "libc10.so");
  } catch (const Error&) {
    return false;
  }
}

// For a file that no package owns.
std::string own_remedy(const File& file, const Problem& problem, const Gpu& gpu) {
  std::string way = remedy(file, problem, gpu);
  if (problem.reason != Outcome::not_covered || is_nvidias(file.path))
    return way;
  if (extends_torch(file.path))
    way = "rebuild with " + replace_all(known("torch").setting, "{8.6}", dotted(gpu.capability));
  const List list = built_for(problem);
  const auto is_plain = [](const Code& code) { return code.variant == Variant::plain; };
  const bool can_force = std::any_of(list.begin(), list.end(), is_plain); // not a and f code
  const Capability& known_by = facts(gpu.capability);
  const bool toolkit_suits =
      !problem.toolkit ||
      (problem.toolkit >= known_by.first && !(known_by.last && problem.toolkit > known_by.last));
  const std::string offer = can_force && toolkit_suits ? build_offer({gpu}) : "";
  return offer.empty() ? way : way + ", or build under " + offer;
}

// For a package's file on which `env` has no advice, such as one without kernels.
Strings package_remedies(const Problem& problem, const Gpu& gpu) {
  Strings ways{"install a build of the package for " + toolkit_range(gpu)};
  if (const std::string update = driver_remedy(problem, gpu); !update.empty())
    ways.insert(ways.begin(), update);
  return ways;
}

} // namespace

const Detected& Inquiry::machine(const Process& process, int start_error, bool tries_start) {
  Viewpoint viewpoint;
  viewpoint.library = process.driver;
  viewpoint.start_error = start_error;
  viewpoint.tries_start = tries_start;
  if (const auto mask = process.settings.find(listener::kMask); mask != process.settings.end())
    viewpoint.mask = mask->second;
  const auto [known, is_new] =
      machines.try_emplace({viewpoint.library, viewpoint.mask, start_error, tries_start});
  if (is_new)
    known->second = detect_from(viewpoint);
  return known->second;
}

Gpus Inquiry::gpus(const Process& process) {
  Gpus distinct;
  for (Gpu gpu : machine(process).gpus) {
    if (process.cuda)
      gpu.driver.cuda = process.cuda;
    add_gpu(distinct, gpu);
  }
  return distinct;
}

Suspect* Inquiry::suspect(const LoadedFile& file, const Gpu& gpu) {
  const auto [known, is_new] = suspects.try_emplace({file, gpu.capability});
  if (is_new)
    if (const std::optional<Source> source =
            held.count(file) ? held.at(file) : open_unchanged(file))
      known->second = open_suspect(file.path, *source, gpu);
  return known->second.get();
}

const std::optional<Source>& Inquiry::hold(const LoadedFile& file) {
  const auto [known, is_new] = held.try_emplace(file);
  if (is_new)
    known->second = open_unchanged(file);
  return known->second;
}

void Inquiry::limit_open_files() {
  constexpr size_t kMostHeld = 16;
  if (held.size() < kMostHeld)
    return;
  held.clear();
  suspects.clear();
}

Owner Inquiry::explain_problem(Fault& fault, const Problem& problem, const Gpu& gpu) {
  const Process* user = fault.processes.empty() ? nullptr : *fault.processes.begin();
  Owner owner = owners.find(fault.source.path, user, gpu, &problem);
  fault.holds = true;
  fault.gpu = gpu;
  fault.problem = problem;
  fault.reason = name(problem.reason);
  fault.cause = cause(problem, gpu);
  fault.built_for = built_for(problem);
  fault.package = owner.package;
  fault.remedies = owner.remedies;
  if (fault.remedies.empty() && owner.package.empty())
    fault.remedies = {own_remedy(fault.file, problem, gpu)};
  else if (fault.remedies.empty())
    fault.remedies = package_remedies(problem, gpu);
  return owner;
}

bool is_unchanged(const LoadedFile& file) {
  return file.stamp && listener::stamp_of(file.path.c_str()) == file.stamp;
}

Fault start_fault(const Detected& machine) {
  Fault fault;
  fault.reason = machine.broken ? "driver-broken" : "no-gpu";
  fault.cause = machine.problem;
  if (!machine.fix.empty() || machine.broken)
    fault.remedies = {machine.fix.empty() ? fix_for("broken") : machine.fix};
  else if (!machine.hidden.empty())
    fault.remedies = {std::string("unset ") + listener::kMask + ", or correct it"};
  else
    fault.remedies = {"run this where nvidia-smi lists a GPU"};
  return fault;
}

} // namespace cuda_arch
