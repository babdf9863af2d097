// The causes that no look at a file shows: the driver's errors, and the settings behind them.
#pragma once

#include "run/fault.hpp"

namespace cuda_arch {

// Whether a setting or the driver's own state may keep sound code from loading.
bool is_due_to_jit(const Process& process, int error);

// Whether, under the process's settings, a file that `check` passes does not load.
bool is_stopped_by_setting(const Process& process, const File& file, const Judgement& judgement,
                           const Gpu& gpu);

// Fills in the reason, cause and remedies from `fault.error`, for code that has no Problem.
void explain_error(Fault& fault, const Process& process, const Gpu& gpu);

} // namespace cuda_arch
