// From a failure in the driver's log to the file that is to blame.
#pragma once

#include "run/judged.hpp"

namespace cuda_arch {

// Adds its fault. If it may be of code that nobody wanted, the process's files are judged instead.
void explain_logged(const LoggedFailure& failure, Inquiry& inquiry, FileJudge& files);

} // namespace cuda_arch
