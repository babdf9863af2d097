// What `coverage` prints.
#pragma once

#include "coverage/coverage.hpp"

namespace cuda_arch {

void print_coverage(const Coverage& coverage);
void print_coverage_json(const Coverage& coverage);

} // namespace cuda_arch
