// What the commands print on standard output.
#pragma once

#include "env/environment.hpp"
#include "machine/detect.hpp"
#include "report/terminal.hpp"
#include "verdict/coverage.hpp"

namespace cuda_arch {

void print_machine(const Detected& machine);
void print_images(const Survey& survey);
void print_verdicts(const Survey& survey);
void print_coverage(const Coverage& coverage);
void print_environment(const Environment& environment);

// A machine file for each driver.
void print_machine_json(const Gpus& gpus);
// For inspect and check alike.
void print_survey_json(const Survey& survey);
void print_coverage_json(const Coverage& coverage);
void print_environment_json(const Environment& environment);

// The parts that the reports share.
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

} // namespace cuda_arch
