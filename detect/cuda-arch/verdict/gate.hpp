// What a maintainer adds to a check of a release. `paths` are those of the command line.
#pragma once

#include "verdict/survey.hpp"

namespace cuda_arch {

// Whether a pattern matches the file.
bool is_excluded(const std::string& file, const Strings& paths, const Strings& patterns);

// Drops what the patterns match, as if it had not been there.
void exclude(Survey& survey, const Strings& paths, const Strings& patterns);

// Fails each path that has no kernels of its own.
void require_code(Survey& survey, const Strings& paths);

} // namespace cuda_arch
