// What the cells of a line of CSV are, each taken by itself or with its row.
#pragma once

#include "gpu/gpu.hpp"
#include "gpu/names.hpp"

namespace cuda_arch {

// The most frequent one. A semicolon wins a tie, since it makes room for decimal commas.
char separator_of(Text line);

Strings fields_of(Text line);
bool is_gap(Text field);
bool is_architecture(const std::string& field);

// Something that nvidia-smi prints beside a name: a number with its unit, an id, a state, a time.
bool is_value(const std::string& field);

// A spreadsheet turns 8.0 into 8.
int capability_in(const std::string& field);

// A driver's number among other values. A power limit such as 350.00 is none.
Driver driver_among(const Strings& fields);

// 8.6 among other values, if the name allows it; or else the 8 that a spreadsheet makes of its 8.0.
int capability_among(const Strings& values, const Capabilities& known);

// That of a titled cell. Where commas separate too, 8,6 makes the row `too_wide`. A whole number
// that does not suit the name may be rounded, or a count.
int capability_of_cell(const std::string& cell, const Strings& fields, bool too_wide,
                       const Capabilities& known);

bool states_one_of(const Strings& fields, const Capabilities& known);

// The last field that is a capability, since an index before it may look like a whole one.
size_t index_of_capability(const Strings& fields, int capability);

// A value that people do not write in a sentence. A bus and a timestamp have two colons and a dot.
bool is_only_printed(Text value);

bool is_product(const std::string& text);

// Whether a cell is meant as a GPU's name, known or not.
bool names_a_gpu(const std::string& cell);

// A comment or a short title, such as a spreadsheet has between its rows.
bool is_note(const Strings& fields);

// Whether a name could be a whole row: not a heading such as "NVIDIA Driver", nor Thor's signature.
bool stands_alone(const std::string& name);

// The name among a row's texts, which may be empty, or nothing if they are prose. Beside a product,
// a short text may be a host's name or a state.
std::optional<std::string> name_among(Strings texts, bool surely_a_row);

// Whether a row has values, and as many fields have one wherever it does.
bool has_values_of(const Strings& row, const Strings& fields);

// The fields that are no values. Where a row has its name, a number such as 3090 is none.
Strings texts_beside(const Strings& row, const Strings& fields);

} // namespace cuda_arch
