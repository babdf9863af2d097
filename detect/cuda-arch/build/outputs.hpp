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
struct Compiled {
  Strings linked; // programs, libraries and wheels
  Strings objects;
  Strings device; // cubins, fatbins and PTX
};

struct Outputs {
  Compiled written;
  Compiled left;       // the latest files near those, which may be out of date
  Strings old_objects; // all that were found, with static libraries
  Strings downloaded;  // the names of Python packages that it installed ready-made
  Strings unfinished;  // folders that were too large to search in time
};

// It takes what nvcc and the linkers wrote, and looks in the build's folders, in others that the
// command names, where nvcc ran or wrote, and in the Python environments at hand.
Outputs find_outputs(const Strings& command, const Journal& journal, Moment start);

// Whether the path is that folder, or in it.
bool lies_in(Text path, Text folder);

} // namespace cuda_arch
