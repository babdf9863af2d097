// Which code a forced command builds. cmake/CudaArchSelect/force/Rule.cmake has the same rule for
// the audit, and tests/force/test_force_wrapper.py holds the two together.
#pragma once

#include <string>
#include <vector>

namespace cuda_arch {
namespace force {

using Words = std::vector<std::string>;

enum class Output { fatbin, ptx, cubin };

// One image: 90a-real is {90, 'a', true}. The number is 0 for a name such as `all`.
struct Code {
  int number;
  char suffix; // or 0
  bool sass;

  bool operator==(const Code& other) const {
    return number == other.number && suffix == other.suffix && sass == other.sass;
  }
  std::string architecture() const {
    std::string text(1, static_cast<char>('0' + number % 10));
    for (int rest = number / 10; rest; rest /= 10)
      text.insert(0, 1, static_cast<char>('0' + rest % 10));
    return suffix ? text + suffix : text;
  }
};
using Codes = std::vector<Code>;

// What the module chose.
struct Plan {
  Codes codes;    // with none, commands get nvcc's default
  Words families; // "103:100f" says that 100f code loads on 10.3
  bool warns;     // whether an emptied kernel is only a warning
};

template <class Item>
bool has(const std::vector<Item>& items, const Item& wanted) {
  for (const Item& item : items) // NOLINT(readability-use-anyofallof): <algorithm> is slow to read
    if (item == wanted)
      return true;
  return false;
}

template <class Item>
void add(std::vector<Item>& items, const Item& item) {
  if (!has(items, item))
    items.push_back(item);
}

inline bool starts_with(const std::string& text, const std::string& start) {
  return text.compare(0, start.size(), start) == 0;
}

inline bool ends_with(const std::string& text, const std::string& end) {
  return text.size() >= end.size() && text.compare(text.size() - end.size(), end.size(), end) == 0;
}

// The pieces of a text between any of some separators.
inline Words split(const std::string& text, const char* separators) {
  Words pieces;
  for (size_t at = text.find_first_not_of(separators); at != std::string::npos;) {
    const size_t end = text.find_first_of(separators, at);
    pieces.push_back(text.substr(at, end - at));
    at = text.find_first_not_of(separators, end);
  }
  return pieces;
}

// The code for an architecture such as 90a.
inline Code read_code(const std::string& text, bool sass) {
  Code code{0, 0, sass};
  size_t at = 0;
  for (; at < text.size() && at < 3 && text[at] >= '0' && text[at] <= '9'; ++at)
    code.number = code.number * 10 + (text[at] - '0');
  if (at + 1 == text.size() && (text[at] == 'a' || text[at] == 'f'))
    code.suffix = text[at++];
  return at == text.size() && code.number >= 10 ? code : Code{0, 0, sass};
}

// The codes in a text such as 86-real+86-virtual.
inline Codes read_codes(const std::string& text) {
  Codes codes;
  for (const std::string& entry : split(text, "+")) {
    add(codes, read_code(entry.substr(0, entry.find('-')), ends_with(entry, "-real")));
  }
  return codes;
}

// What follows the = of an option.
inline std::string value_of(const std::string& option) {
  return option.substr(option.find('=') + 1);
}

// The plan in a text such as 86-real+86-virtual+103:100f+warn. Any other part is there only to
// change the command, so that it runs again.
inline Plan read_plan(const std::string& text) {
  Plan plan{{}, split(text, "+"), false};
  plan.warns = has(plan.families, std::string("warn"));
  for (const Code& code : read_codes(text))
    if (code.number)
      plan.codes.push_back(code);
  return plan;
}

// Whether a code is of an a or f architecture that loads on a capability.
inline bool is_variant_for(const Code& code, int number, const Plan& plan) {
  const std::string pair = Code{number, 0, true}.architecture() + ":" + code.architecture();
  return code.suffix && (code.number == number || has(plan.families, pair));
}

// The codes for a command that asked for others. There are none if it is to be left alone.
inline Codes forced_codes(const Codes& asked, const Plan& plan) {
  bool only_variants = !asked.empty();
  for (const Code& code : asked)
    only_variants = only_variants && code.suffix;

  Codes codes;
  for (const Code& wanted : plan.codes) {
    bool has_variant = false;
    bool has_plain = false;
    for (const Code& code : asked) {
      has_plain = has_plain || (!code.suffix && code.number == wanted.number);
      if (is_variant_for(code, wanted.number, plan)) {
        has_variant = true;
        add(codes, code);
      }
    }
    // Sources that the project builds only as a variant may not compile otherwise.
    if (has_variant ? has_plain : !only_variants)
      add(codes, wanted);
  }

  Codes buildable; // nvcc refuses plain SASS beside its f variant
  for (const Code& code : codes)
    if (code.suffix || !code.sass || !has(codes, Code{code.number, 'f', true}))
      buildable.push_back(code);
  return buildable;
}

// The one of some codes for an output that takes no more. PTX of the lowest serves every GPU. A
// cubin serves few, so the command may be one of several, and keeps its number if that is wanted.
inline Code single_code(const Codes& codes, const Codes& asked, Output output) {
  const bool sass = output == Output::cubin;
  const auto rank = [&](const Code& code) {
    const bool named = sass && has(asked, Code{code.number, code.suffix, true});
    return (named ? 0 : 10000) + code.number * 10 + (code.suffix ? code.suffix == 'f' : 2);
  };
  Code best = codes.front();
  for (const Code& code : codes)
    if (rank(code) < rank(best))
      best = code;
  return {best.number, best.suffix, sass};
}

// The lowest of some codes, a before f before plain. Its number is 0 if that is not known.
inline Code lowest_code(const Codes& codes) {
  return codes.empty() ? Code{0, 0, false} : single_code(codes, {}, Output::ptx);
}

// What the project asked of a command to which the module gave the plan's codes, in place of the
// `replaced` ones. Flags for a or f code do not count: they add to a list, for some GPUs.
inline Codes projects_codes(const Codes& asked, const Plan& plan, Codes replaced) {
  Codes ours;
  for (const Code& code : asked) {
    if (has(plan.codes, code) && !has(ours, code))
      ours.push_back(code);
    else if (!code.suffix)
      add(replaced, code);
  }
  return replaced;
}

} // namespace force
} // namespace cuda_arch
