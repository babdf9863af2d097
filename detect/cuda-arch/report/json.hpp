// The parts that the commands' JSON shares.
#pragma once

#include <nlohmann/json.hpp>

#include "verdict/survey.hpp"

namespace cuda_arch {

using nlohmann::json;

std::string json_text(const json& document);
void print_json(const json& document);

// Null if it is empty.
json or_null(const std::string& text);
json or_null(Version version);

json describe(const Driver& driver);
json describe(const Gpu& gpu);
// Each with its driver.
json describe(const Gpus& gpus);
json describe(const Code& code);
json describe(const List& list);

// The schema, the errors and what was not read.
json document_for(const Survey& survey);

} // namespace cuda_arch
