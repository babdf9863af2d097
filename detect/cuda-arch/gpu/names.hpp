// Product names. The module's declared/Names.cmake and declared/LooseNames.cmake follow the same
// rule.
#pragma once

#include <set>

#include "gpu/table.hpp"

namespace cuda_arch {

using Capabilities = std::set<int>;

// The capabilities that the table gives a name, whatever its case, spaces and brand.
Capabilities exact_name(Text name);

// What a name may mean: as the table has it or, failing that, as people type it.
Capabilities look_up(Text name);

// Whether nvidia-smi cut the name short.
bool is_cut(Text name);

// Whether text could be a product's name as a driver spells it, and is no sentence.
bool looks_like_a_product(Text text);

// Why a name means no capability, or several, with the products that it may be.
std::string why_unresolved(Text name);

// The rest is shared by names.cpp and unknown.cpp.

constexpr size_t kLongestName = 200;

// A product, with its name in lower case and a space around each word.
struct NameRow {
  std::string words;
  const Product* product;
};
using NameRows = std::vector<NameRow>;

const NameRows& name_rows();

// What a typed name says.
struct Typed {
  Strings words;          // without the decorations
  std::string generation; // in lower case, or empty
  bool mobile = false;

  static Typed parse(Text name);
  bool allows(int capability) const;
  bool allows(const NameRow& row) const;
};

// The products that a name may mean as people type it.
struct Meanings {
  NameRows rows;
  Capabilities capabilities;
};

Meanings loose_name(Text name);

} // namespace cuda_arch
