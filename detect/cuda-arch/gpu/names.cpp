#include "gpu/names.hpp"

#include <algorithm>

#include "gpu/spellings.hpp"

namespace cuda_arch {
namespace {

std::string replace_each(std::string text, std::initializer_list<Text> parts, Text by) {
  for (const Text part : parts)
    text = replace_all(text, part, by);
  return text;
}

std::string key_of(Text name) {
  return replace_each(lower(name), {" ", "-", "_", "(", ")", "nvidia"}, "");
}

// "Quadro 6000" must not become a number, nor "Quadro GPU" any GPU.
std::string unbranded(const std::string& key) {
  const std::string rest = replace_each(key, {"geforce", "tesla", "quadro"}, "");
  return rest.find_first_not_of(kDigits) == std::string::npos || rest == "gpu" ? key : rest;
}

struct Index {
  std::map<std::string, Capabilities> keys;
  std::map<std::string, Capabilities> bare;
};

const Index& name_index() {
  static const Index index = [] {
    Index all;
    for (const auto& [name, capabilities] : products()) {
      const std::string key = key_of(name);
      all.keys[key].insert(capabilities.begin(), capabilities.end());
      all.bare[unbranded(key)].insert(capabilities.begin(), capabilities.end());
    }
    return all;
  }();
  return index;
}

// The RTX 3050 A is not one of the RTX 3050s, so its letter joins its number.
std::string spaced(Text name) {
  const std::string text = replace_each(lower(name), {"-", "_", "(", ")", "  "}, " ");
  return replace_all(replace_all(text, "0 a ", "0a "), "0 d ", "0d ");
}

// "Black" alone is no name, and 610 may be a spelling of 6.1.
bool names_a_model(const Strings& words) {
  const auto is_more_than_a_short_number = [](const std::string& word) {
    return word.size() > 3 || !to_number(word);
  };
  return std::any_of(words.begin(), words.end(), is_model) &&
         std::any_of(words.begin(), words.end(), is_more_than_a_short_number);
}

bool has_words(const NameRow& row, const Typed& typed) {
  return std::all_of(typed.words.begin(), typed.words.end(), [&](const std::string& word) {
    // A laptop's GTX 960 is the 960M.
    return contains(row.words, " " + word + " ") ||
           (typed.mobile && contains(row.words, " " + word + "m "));
  });
}

} // namespace

Capabilities exact_name(Text name) {
  const Index& index = name_index();
  const std::string key = key_of(name);
  if (const auto found = index.keys.find(key); found != index.keys.end())
    return found->second;
  const auto found = index.bare.find(unbranded(key));
  return found == index.bare.end() ? Capabilities() : found->second;
}

Capabilities look_up(Text name) {
  const Capabilities exact = exact_name(name);
  return exact.empty() ? loose_name(name).capabilities : exact;
}

bool is_cut(Text name) {
  return ends_with(name, "...") || ends_with(name, "\u2026");
}

bool looks_like_a_product(Text text) {
  const std::vector<Text> all = words(text);
  const auto is_prose = [](Text word) {
    return (word[0] >= 'a' && word[0] <= 'z' && word != "with" && word != "v2") ||
           word.find_first_of(",;:!?") != Text::npos;
  };
  return all.size() > 1 && all.size() < 10 &&
         is_one_of(all[0], {"NVIDIA", "GeForce", "Tesla", "Quadro", "GRID"}) &&
         std::none_of(all.begin(), all.end(), is_prose);
}

const NameRows& name_rows() {
  static const NameRows rows = [] {
    NameRows all;
    for (const Product& product : products())
      all.push_back({spaced(" " + product.name + " "), &product});
    return all;
  }();
  return rows;
}

Typed Typed::parse(Text name) {
  Typed typed;
  const std::string text = rewritten(name);
  for (const Text each : cuda_arch::words(text)) {
    const std::string word(each);
    typed.mobile = typed.mobile || is_mobile(word);
    if (is_decoration(word))
      continue;
    if (is_generation(word) && (typed.generation.empty() || typed.generation == word))
      typed.generation = word;
    else
      typed.words.push_back(word);
  }
  return typed;
}

bool Typed::allows(int capability) const {
  return generation.empty() || lower(facts(capability).generation) == generation;
}

bool Typed::allows(const NameRow& row) const {
  const std::vector<int>& all = row.product->capabilities;
  return std::any_of(all.begin(), all.end(), [&](int each) { return allows(each); });
}

// A name means every product that has all of its words, so leaving a word out can only end in a
// refusal. One that was cut short means those that start like it or, failing that, those that have
// its whole words.
Meanings loose_name(Text name) {
  Meanings found;
  if (name.size() > kLongestName)
    return found;
  std::string whole(name);
  if (is_cut(name)) { // both marks take three bytes
    const std::string start =
        replace_all(spaced(" " + whole.substr(0, whole.size() - 3)), " nvidia ", " ");
    whole = start.substr(0, start.rfind(' ') + 1);
    // "3050 " may go on as "3050 A".
    const bool may_join = ends_with(start, "0 ") || ends_with(start, "0 a");
    const std::string lettered = may_join ? whole.substr(0, whole.size() - 1) + "a" : start;
    for (const NameRow& row : name_rows())
      if (const Text all = Text(row.words).substr(0, row.words.size() - 1);
          contains(all, start) || contains(all, lettered))
        found.rows.push_back(row);
  }
  Typed typed;
  if (found.rows.empty()) {
    typed = Typed::parse(whole);
    if (names_a_model(typed.words))
      std::copy_if(name_rows().begin(), name_rows().end(), std::back_inserter(found.rows),
                   [&](const NameRow& row) { return has_words(row, typed) && typed.allows(row); });
  }
  for (const NameRow& row : found.rows)
    for (const int capability : row.product->capabilities)
      if (typed.allows(capability))
        found.capabilities.insert(capability);
  return found;
}

} // namespace cuda_arch
