#include "run/errors.hpp"

#include "run/listener/log_lines.hpp"
#include "run/listener/protocol.hpp"

namespace cuda_arch {
namespace {

// The first of the variables that the process has turned on, or nothing.
template <typename Names>
std::string turned_on(const Process& process, const Names& names) {
  for (const char* name : names)
    if (process.settings.count(name) && !is_one_of(process.settings.at(name), {"", "0"}))
      return name;
  return {};
}

} // namespace

bool is_due_to_jit(const Process& process, int error) {
  return !turned_on(process, listener::kJitForcers).empty() ||
         !turned_on(process, listener::kJitDisablers).empty() ||
         error == listener::kNoJitCompiler || error == listener::kJitDisabled;
}

bool is_stopped_by_setting(const Process& process, const File& file, const Judgement& judgement,
                           const Gpu& gpu) {
  if (!judgement.uses)
    return false;
  if (judgement.uses->kind == Kind::ptx)
    return !turned_on(process, listener::kJitDisablers).empty();
  const auto is_usable_ptx = [&](const auto& image) {
    return image.first.kind == Kind::ptx && fits(image.first, gpu.capability);
  };
  return !turned_on(process, listener::kJitForcers).empty() &&
         std::none_of(file.images.begin(), file.images.end(), is_usable_ptx);
}

void explain_error(Fault& fault, const Process& process, const Gpu& gpu) {
  const std::string forcer = turned_on(process, listener::kJitForcers);
  const std::string disabler = turned_on(process, listener::kJitDisablers);
  fault.reason = name(Outcome::not_covered);
  if (fault.error == listener::kJitDisabled || (!fault.error && !disabler.empty())) {
    fault.cause = "it needs its PTX compiled, and that is turned off";
    fault.remedies = {"unset " + (disabler.empty() ? listener::kJitDisablers[0] : disabler)};
  } else if (fault.error == listener::kNoJitCompiler) {
    fault.reason = "driver-broken";
    fault.cause = "it needs its PTX compiled, and the driver's compiler is missing";
    fault.remedies = {"reinstall the driver, or give the container its "
                      "libnvidia-ptxjitcompiler.so.1"};
  } else if (!forcer.empty()) {
    fault.cause = "the driver is told to ignore SASS, and cannot use PTX in its place";
    fault.remedies = {"unset " + forcer};
  } else if (fault.error == listener::kPtxTooNew) {
    fault.reason = name(Outcome::ptx_too_new);
    fault.cause = "its PTX is too new for a driver for CUDA " + process.cuda.str();
    fault.remedies = {"compile that code with CUDA " + process.cuda.str() + " or older",
                      "update the driver"};
  } else if (fault.holds) {
    fault.cause = "the driver refused code that should suit " + dotted(gpu.capability);
  } else if (fault.error == listener::kInvalidPtx) {
    fault.cause = "its PTX is not valid, or is for a newer GPU";
  } else if (fault.error == listener::kInvalidImage) {
    fault.cause = "the driver cannot read the code";
  } else {
    fault.cause =
        "the driver found no code for " + (gpu.capability ? dotted(gpu.capability) : "this GPU");
    if (gpu.capability)
      fault.remedies = {"have that code compiled for " + Code{Kind::sass, gpu.capability}.str()};
  }
  if (fault.error)
    fault.cause += " (error " + std::to_string(fault.error) + ")";
}

} // namespace cuda_arch
