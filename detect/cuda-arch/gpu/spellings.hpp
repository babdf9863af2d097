// spellings.json: how people type product names. The words asked about are in lower case.
#pragma once

#include "base/text.hpp"

namespace cuda_arch {

// A name in lower case, with spaces between its words. It must be short: std::regex recurses.
std::string rewritten(Text name);

// A count, a memory size, a form factor or the like.
bool is_decoration(const std::string& word);
bool is_mobile(const std::string& word);
bool is_model(const std::string& word);
bool is_series(const std::string& word);
bool is_generation(const std::string& word);

// What to say of a short text that is known to name something else than a product, or nothing.
std::string not_a_product(Text name);

} // namespace cuda_arch
