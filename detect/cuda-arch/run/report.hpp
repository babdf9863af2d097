// The text and JSON of `run`.
#pragma once

#include "run/fault.hpp"

namespace cuda_arch {

void print_fault(const Fault& fault);

// All that is left to say once the command has ended: for a sound run, one line.
void print_ending(const Findings& findings, const std::deque<Process>& processes);

// What was judged in the log's place, and what was not seen.
Strings run_notes(const Findings& findings, const std::deque<Process>& processes);

std::string run_json(const Findings& findings, const std::deque<Process>& processes, int exit_code);

} // namespace cuda_arch
