#include "gpu/spellings.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <regex>

#include "gpu/table.hpp"

namespace cuda_arch {
namespace {

using nlohmann::json;

struct Rule {
  std::regex find;
  std::string write;
};

struct Spellings {
  std::vector<Rule> rewrites;
  std::vector<Rule> not_products;
  std::regex decorations;
  std::regex mobile;
  std::regex model;
  std::regex series;
};

const Spellings& spellings() {
  static const Spellings parsed = [] {
    const json document = json::parse(kSpellingsJson);
    const auto pattern = [](const json& text) { return std::regex(text.get<std::string>()); };
    Spellings all;
    for (const json& rewrite : document.at("rewrites"))
      all.rewrites.push_back({pattern(rewrite.at(1)), rewrite.at(2)});
    for (const json& kind : document.at("not_products"))
      all.not_products.push_back({pattern(kind.at(0)), kind.at(1)});
    all.decorations = join(document.at("decorations").get<Strings>(), "|");
    all.mobile = pattern(document.at("mobile"));
    all.model = pattern(document.at("model"));
    all.series = pattern(document.at("series"));
    return all;
  }();
  return parsed;
}

} // namespace

std::string rewritten(Text name) {
  std::string text = " " + lower(name) + " ";
  for (const auto& [find, write] : spellings().rewrites)
    text = std::regex_replace(text, find, write, std::regex_constants::format_sed);
  // No product has another character.
  const auto is_foreign = [](char c) {
    return c != ' ' && (c < 'a' || c > 'z') && (c < '0' || c > '9');
  };
  std::replace_if(text.begin(), text.end(), is_foreign, '#');
  return text;
}

bool is_decoration(const std::string& word) {
  return std::regex_match(word, spellings().decorations);
}

bool is_mobile(const std::string& word) {
  return std::regex_match(word, spellings().mobile);
}

bool is_model(const std::string& word) {
  return std::regex_match(word, spellings().model);
}

bool is_series(const std::string& word) {
  return std::regex_match(word, spellings().series);
}

bool is_generation(const std::string& word) {
  return !is_series(word) && // Tesla is the brand
         std::any_of(all_facts().begin(), all_facts().end(),
                     [&](const auto& entry) { return lower(entry.second.generation) == word; });
}

std::string not_a_product(Text name) {
  const std::string text = lower(name);
  for (const auto& [find, remark] : spellings().not_products)
    if (std::regex_search(text, find))
      return remark;
  return "";
}

} // namespace cuda_arch
