// The table beneath a problem's headline.
#pragma once

#include "base/terminal.hpp"
#include "verdict/survey.hpp"

namespace cuda_arch {

// What it was built for, from which sources, and some of its kernels.
std::vector<Row> problem_rows(const File& file, const Problem& problem, bool partial);

void add_lists(std::vector<Row>& rows, const std::string& title, const Groups& groups,
               bool with_counts);

// A template's name can fill the screen.
std::string short_kernel(const std::string& name);

} // namespace cuda_arch
