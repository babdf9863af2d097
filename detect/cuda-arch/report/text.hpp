// The parts that the commands' texts share.
#pragma once

#include "base/terminal.hpp"
#include "verdict/survey.hpp"

namespace cuda_arch {

void print_gpus(const Gpus& gpus);
// The head of a table with a column for each GPU, if there are several.
std::vector<Row> grid_head(const Gpus& gpus, const std::string& title);
Cell verdict_cell(Verdict verdict, bool refused);
// Counts the files that might hold code and were not read, and names the first few.
void print_unread(const Survey& survey);
// The conclusion, if those files leave the answer open.
void print_unread_advice();
void print_notes(const Strings& notes);
// What fails --require-code.
void print_without_code(const Survey& survey);

// Whether there is more to say than the errors.
bool has_news(const Survey& found);
// On standard error.
void print_errors(const Survey& found);

} // namespace cuda_arch
