// Finding the compiled files that a command wrote.
#pragma once

#include <chrono>

#include "build/records.hpp"

namespace cuda_arch {

// Since 1970, as the change times of files are.
using Moment = std::chrono::nanoseconds;

Moment current_moment();
// Returns once no file that is written could get an earlier change time.
void wait_for_later_stamps(Moment moment);

// The paths are absolute.
struct Outputs {
  Strings linked;      // programs and libraries
  Strings objects;     //
  Strings old_objects; // and static libraries, which it did not write
  Strings old_linked;  // the latest programs and shared libraries that it may have left out of date
  Strings downloaded;  // the names of Python packages that it installed ready-made
  Strings unfinished;  // folders that were too large to search in time
};

// It looks in the working folder, the folders that the command names, those in which nvcc ran or
// wrote, and the Python environments at hand.
Outputs find_outputs(const Strings& command, const std::vector<NvccCall>& calls, Moment start);

// Whether the path is that folder, or in it.
bool lies_in(Text path, Text folder);

} // namespace cuda_arch
