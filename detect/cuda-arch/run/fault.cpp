#include "run/fault.hpp"

#include "verdict/vendor.hpp"

namespace cuda_arch {
namespace {

bool is_same_fault(const Fault& one, const Fault& other) {
  if (!one.gpu || !other.gpu)
    return !one.gpu && !other.gpu && one.cause == other.cause;
  return one.source == other.source && one.holds == other.holds && one.reason == other.reason &&
         one.gpu->capability == other.gpu->capability;
}

// A wrong PyTorch brings a dozen libraries that fail with it, and that one fix replaces.
bool follows_from(const Fault& fault, const Fault& earlier) {
  if (fault.evidence == Evidence::log || !fault.gpu || !earlier.gpu ||
      fault.gpu->capability != earlier.gpu->capability || fault.reason != earlier.reason)
    return false;
  const bool is_installed = !fault.package.empty() || is_nvidias(fault.source.path);
  return is_installed &&
         (fault.remedies == earlier.remedies || fault.reason == name(Outcome::driver_too_old));
}

} // namespace

void Findings::add(Fault fault) {
  constexpr size_t kMostKernels = 100;
  const auto known = std::find_if(faults.begin(), faults.end(),
                                  [&](const Fault& each) { return is_same_fault(each, fault); });
  if (known == faults.end()) {
    fault.follows = std::any_of(faults.begin(), faults.end(),
                                [&](const Fault& each) { return follows_from(fault, each); });
    faults.push_back(std::move(fault));
    return;
  }
  known->processes.merge(fault.processes);
  for (const std::string& kernel : fault.kernels)
    if (known->kernels.size() < kMostKernels)
      add_once(known->kernels, kernel);
}

bool Findings::blames(const LoadedFile& file, const Gpu& gpu) const {
  return std::any_of(faults.begin(), faults.end(), [&](const Fault& fault) {
    return fault.holds && fault.source == file && fault.gpu &&
           fault.gpu->capability == gpu.capability;
  });
}

} // namespace cuda_arch
