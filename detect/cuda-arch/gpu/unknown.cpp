// The products that an unresolved name may be. declared/UnknownName.cmake offers the same ones.
#include <algorithm>
#include <functional>

#include "base/code.hpp"
#include "gpu/names.hpp"
#include "gpu/spellings.hpp"

namespace cuda_arch {
namespace {

constexpr size_t kNearNames = 6;
constexpr int kMaxwell = 50;

NameRows filtered(const NameRows& rows, const std::function<bool(const NameRow&)>& wanted) {
  NameRows kept;
  std::copy_if(rows.begin(), rows.end(), std::back_inserter(kept), wanted);
  return kept;
}

NameRows with_word(const NameRows& rows, const std::string& word) {
  return filtered(rows, [&](const NameRow& row) { return contains(row.words, " " + word + " "); });
}

NameRows shortest_first(NameRows rows) {
  std::sort(rows.begin(), rows.end(), [](const NameRow& a, const NameRow& b) {
    return std::pair(a.product->name.size(), Text(a.product->name)) <
           std::pair(b.product->name.size(), Text(b.product->name));
  });
  return rows;
}

// The rows with a word that starts as a typed name's model, within its series and generation.
NameRows near_rows(const Typed& typed) {
  NameRows pool = filtered(name_rows(), [&](const NameRow& row) { return typed.allows(row); });
  std::string model;
  for (const std::string& word : typed.words)
    if (is_series(word))
      pool = with_word(pool, word);
    else if (model.find_first_of("0123456789") == Text::npos && word.size() > 1 &&
             !contains(word, "#"))
      model = word;
  if (model.empty())
    return {};

  NameRows rows =
      filtered(pool, [&](const NameRow& row) { return contains(row.words, " " + model); });
  // Where there is a choice, take those that have the other words too, and none before Maxwell.
  const auto prefer = [&](const NameRows& some) { rows = some.empty() ? rows : some; };
  for (const std::string& word : typed.words)
    prefer(with_word(rows, word));
  prefer(filtered(rows,
                  [](const NameRow& row) { return row.product->capabilities.back() >= kMaxwell; }));
  return rows;
}

// Without the longer names of one that is shown.
Strings near_names(Text name) {
  Strings near;
  NameRows rows = shortest_first(near_rows(Typed::parse(name)));
  while (!rows.empty() && near.size() < kNearNames) {
    const Product& shown = *rows.front().product;
    Strings capabilities;
    for (const int capability : shown.capabilities)
      capabilities.push_back(dotted(capability));
    near.push_back(shown.name + " (" + join(capabilities, ", ") + ")");
    rows = filtered(rows, [&](const NameRow& row) {
      const std::string other = row.product->name + " ";
      return row.product->capabilities != shown.capabilities ||
             !(starts_with(other, shown.name + " ") || starts_with(other, shown.name + "-"));
    });
  }
  return near;
}

// The capabilities, and for each a product that has only that one.
std::string candidates(Text name, const Capabilities& capabilities) {
  const NameRows rows = shortest_first(loose_name(name).rows);
  Strings numbers;
  Strings examples;
  for (const int capability : capabilities) {
    numbers.push_back(dotted(capability));
    const auto example = std::find_if(rows.begin(), rows.end(), [&](const NameRow& row) {
      return row.product->capabilities == std::vector{capability};
    });
    if (example != rows.end())
      examples.push_back(example->product->name + " (" + numbers.back() + ")");
  }
  return join(numbers, " or ") + (examples.empty() ? "" : ", as " + join(examples, ", "));
}

} // namespace

std::string why_unresolved(Text name) {
  if (name.size() > kLongestName)
    return "\"" + std::string(name.substr(0, kLongestName)) + "...\" is not a known GPU.";
  const std::string quoted = "\"" + std::string(name) + "\" is ";
  if (const Capabilities capabilities = look_up(name); !capabilities.empty())
    return quoted + (is_cut(name) ? "cut short" : "ambiguous") + ": it may be " +
           candidates(name, capabilities) + ".";
  if (const std::string remark = not_a_product(name); !remark.empty())
    return quoted + "not a known GPU. " + remark;
  const Strings near = near_names(name);
  return quoted + (is_cut(name) ? "cut short, and " : "") + "not a known GPU." +
         (near.empty() ? "" : " Near: " + join(near, ", ") + ".");
}

} // namespace cuda_arch
