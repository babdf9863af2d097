// What `check` and `inspect` print.
#pragma once

#include "verdict/survey.hpp"

namespace cuda_arch {

void print_images(const Survey& survey);
void print_verdicts(const Survey& survey);
// For both alike.
void print_survey_json(const Survey& survey);

} // namespace cuda_arch
