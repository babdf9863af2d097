// Mending a package whose files, or those that it needs, are absent or overwritten.
#pragma once

#include "env/environment.hpp"

namespace cuda_arch {

std::string obstacle_cause(const Installed& installed);
std::string obstacle_remedy(const Environment& environment, const Installed& installed);

// To have its own files back.
std::string reinstall_remedy(const Environment& environment, const Package& package);

// "a and 2 more".
std::string first_and_more(const Strings& names);

// `way`, and then the instruction if there is one.
std::string with_instruction(const std::string& way, const std::string& instruction);

} // namespace cuda_arch
