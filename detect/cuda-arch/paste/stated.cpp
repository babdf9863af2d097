// Lines in which a program states a GPU's capability, such as
//   Device 0: NVIDIA GeForce RTX 5070, compute capability 12.0, VMM: yes
// People write much the same, and so do programs that say what they require.
#include <algorithm>
#include <array>

#include "gpu/names.hpp"
#include "paste/pasted.hpp"

namespace cuda_arch {
namespace {

constexpr size_t kContext = 240; // how far before its capability a GPU's name is sought
constexpr size_t kNameWords = 9; // the most that a product's name has
constexpr Text kNameFollows = " cuda device"; // after the capability, in NVIDIA's samples

struct Claim {
  int capability = 0;
  bool labelled = false; // "capability: 8.6", unlike "capability 8.6" and "sm_86"
  bool assigned = false; // "capability = 8.6", which is also how code reads
  size_t size = 0;       // of its text
};

bool is_letter(char c) {
  return c >= 'a' && c <= 'z';
}

Text skip(Text text, Text unwanted) {
  return text.substr(std::min(text.find_first_not_of(unwanted), text.size()));
}

// The number that a text starts with, without a full stop after it.
Text number_at(Text text) {
  const Text number = text.substr(0, text.substr(0, 16).find_first_not_of("0123456789."));
  return ends_with(number, ".") ? number.substr(0, number.size() - 1) : number;
}

// 8.6, (8, 6), sm_86 or 86. `rest` moves past it.
int take_capability(Text& rest) {
  const bool paired = starts_with(rest, "(");
  rest = skip(rest, "('\"");
  if (starts_with(rest, "sm_"))
    rest.remove_prefix(3);
  std::string number(number_at(rest));
  rest.remove_prefix(number.size());
  if (paired && starts_with(rest, ",")) {
    rest = skip(rest, ", ");
    number.append(".").append(number_at(rest));
    rest.remove_prefix(number_at(rest).size());
  }
  const int capability = read_capability(number);
  return contains(number, ".") || facts(capability).first ? capability : 0;
}

// What the start of a text in lower case claims, if anything.
Claim claim_at(Text text) {
  constexpr std::array<Text, 9> kLabels{
      "capability",  "computecapability", "compute cap.", "compute_cap",
      "compute cap", "compute",           "major",        "sm",
      "cc"};
  const auto* const label = std::find_if(kLabels.begin(), kLabels.end(), [&](Text each) {
    return starts_with(text, each) && (text.size() == each.size() || !is_letter(text[each.size()]));
  });
  if (label == kLabels.end())
    return {};
  Text rest = skip(text.substr(label->size()), " '\"");
  for (const Text note : {"among gpus", "detected", "(nv)", "(cc)", "version", "()"})
    if (starts_with(rest, note))
      rest = skip(rest.substr(note.size()), " ");
  if (starts_with(rest, "=="))
    return {};
  const bool assigned = starts_with(rest, "=");
  const bool labelled = starts_with(rest, ":") || contains(text.substr(0, 16), "(nv)");
  rest = skip(rest, ":= ");
  if (*label == "major") {
    const Text major = number_at(rest);
    rest = skip(rest.substr(major.size()), ", ");
    if (!(labelled || assigned) || !starts_with(rest, "minor"))
      return {};
    rest = skip(rest.substr(5), ":= ");
    const int capability = read_capability(std::string(major) + "." + std::string(number_at(rest)));
    rest.remove_prefix(number_at(rest).size());
    return {capability, false, false, text.size() - rest.size()};
  }
  const bool is_short = is_one_of(*label, {"compute", "sm", "cc"});
  const bool is_target = starts_with(text, "sm_");
  if (is_target)
    rest = text;
  const Text value = rest;
  const int capability = take_capability(rest);
  // "SM: 80" counts multiprocessors, and CUDA_COMPUTE_CAP=80 is a setting.
  if (to_number(value.substr(0, value.size() - rest.size())) && (is_short || assigned))
    return {};
  const bool is_ollamas = starts_with(text, "compute=") && contains(rest, " driver=");
  return {capability, (labelled && !is_short) || is_ollamas, assigned && !is_short,
          text.size() - rest.size()};
}

// The words without their punctuation, and split at underscores.
std::vector<Text> plain_words(Text text) {
  std::vector<Text> found;
  for (const Text word : words(text))
    for (const Text part : split(trim(word, "()[],.:;!?*\"'"), '_'))
      found.push_back(part);
  return found;
}

// Whether a claim is a variable or an option: CUDA_COMPUTE_CAP=8.6, --compute-capability=8.6.
bool is_setting(Text lead, Text claim) {
  const Text option = lead.substr(lead.rfind(' ') + 1);
  return contains(claim, "=") && !contains(claim, " ") &&
         (starts_with(option, "-") || std::none_of(claim.begin(), claim.end(), is_letter));
}

// ROCm's builds of programs give AMD's GPUs a compute capability too.
bool is_amds(Text lead, Text rest) {
  return contains(lead, "radeon") || contains(lead, "instinct") || contains(rest, "gcnarch");
}

// Whether the text after a capability makes it a bound, one of a list, or part of a sentence.
bool goes_on(Text rest) {
  if (rest.find_first_of("+-/?") == 0)
    return true;
  const Text next = skip(rest, " ,;)'\"*");
  if (starts_with(next, "sm_") || (contains(number_at(next), ".") && number_at(next).size() < 5 &&
                                   !contains(next.substr(0, 9), "b")))
    return true;
  const std::vector<Text> following = plain_words(next.substr(0, 24));
  return !following.empty() && !starts_with(next, "is not compatible") &&
         is_one_of(following[0],
                   {"or",     "and",      "to",     "but",     "is",    "was",    "are",   "so",
                    "which",  "required", "needed", "minimum", "works", "worked", "fails", "does",
                    "should", "gpus",     "cards",  "only",    "too",   "i"});
}

// The 1 of "Device 1:", "device: 1", "device (1)", "GPU1", "#1:" or "1:".
std::optional<int> device_index(Text lead) {
  for (const Text mark : {"device", "gpu", "cuda:"})
    for (Text rest = lead; contains(rest, mark);) {
      rest = after(rest, mark);
      const Text digits = skip(rest, " :(#");
      const size_t size = std::min(digits.find_first_not_of(kDigits), digits.size());
      if (size >= 1 && size <= 2 && contains(":,)\" ", digits.substr(size, 1)))
        return to_number(digits.substr(0, size));
    }
  const Text first = trim(before(lead, ": "), " #");
  return first.size() <= 2 ? to_number(first) : std::nullopt;
}

// Whether the text before a capability is about a GPU that a program found. People write "GPU" too,
// but shorten its name.
bool speaks_of_a_device(Text lead, Text name) {
  const std::vector<Text> all = plain_words(lead);
  const bool as_printed = looks_like_a_product(name) || contains(name, "-");
  const bool has_mark = std::any_of(all.begin(), all.end(), [&](Text word) {
    return is_one_of(word, {"detected", "found"}) || (!name.empty() && word == "device") ||
           (as_printed && word == "gpu");
  });
  return has_mark && (!name.empty() || contains(lead, "gpu") || contains(lead, "device"));
}

// The last run of words that is a product's name, as long as it gets.
std::string product_in(Text text) {
  std::string plain(text);
  std::replace_if(
      plain.begin(), plain.end(), [](char c) { return contains("\"'=:,[]()", Text(&c, 1)); }, ' ');
  const std::vector<Text> all = words(plain);
  for (size_t end = all.size(); end > 0; --end)
    for (size_t start = end - std::min(end, kNameWords); start < end; ++start) {
      const auto word = [&](size_t index) { return all.begin() + static_cast<ptrdiff_t>(index); };
      const std::string name = join(Strings(word(start), word(end)), " ");
      if (all[start] != "-" && !exact_name(name).empty())
        return name;
    }
  return "";
}

// Whether the words around a claim are those of a particular program.
bool is_known_form(Text line, Text lead, Text claim, Text rest) {
  const bool as_fields = starts_with(claim, "major") && contains(lead, "name");
  const bool is_torchs = starts_with(rest, " is not compatible") && ends_with(lead, " with cuda ");
  // As `detect` and the module's refusals print it.
  const bool as_heading = starts_with(line, "GPU ") && ends_with(lead, " compute ") &&
                          (rest.empty() || starts_with(rest, " ("));
  return as_fields || is_torchs || as_heading || starts_with(rest, kNameFollows);
}

// Nothing, if there is no sign that the claim is about a GPU.
std::optional<Trust> trust_in(const Claim& claim, Text lead, Text name, bool is_output) {
  if (is_output || claim.labelled || speaks_of_a_device(lead, name) ||
      (claim.assigned && !name.empty()))
    return Trust::certain;
  if (claim.assigned || !name.empty() || is_one_of(trim(lead), {"compute", "cuda compute"}))
    return Trust::doubtful;
  return std::nullopt;
}

// A claim does not begin in the middle of a word.
Claim claim_starting(Text text, size_t at) {
  return at == 0 || !is_letter(text[at - 1]) ? claim_at(text.substr(at, kContext)) : Claim();
}

// The words around a name are judged without it: the A of "RTX 3050 A" is no article.
std::string without_name(Text lead, Text name) {
  return name.empty() ? std::string(lead) : replace_all(lead, lower(name), "");
}

// The name that some programs print after the capability.
std::string name_after(Text rest) {
  const std::string lowered = lower(rest);
  return contains(lowered, "name=") || starts_with(lowered, kNameFollows) ? product_in(rest) : "";
}

} // namespace

bool is_sentence(Text lead, bool about_a_device) {
  const std::vector<Text> personal =
      words("i'm i've am my mine we our you your it it's use got tried please");
  const std::vector<Text> joining =
      words("are was have had that this but and or if like only not what does did also another");
  const std::vector<Text> slight = words("is has on for to the a an no");
  const std::vector<Text> bounds = words("min max set try works worked tested e.g previous");
  for (const Text word : plain_words(lead)) {
    const auto in = [&](const std::vector<Text>& all) {
      return std::find(all.begin(), all.end(), word) != all.end();
    };
    if (in(personal) || in(joining) || in(bounds) || (in(slight) && !about_a_device))
      return true;
    for (const Text stem : {"minim", "maxim", "requir", "request", "need", "support", "least",
                            "target", "buil", "compil", "recommend", "expect", "-arch"})
      if (starts_with(word, stem))
        return true;
  }
  return contains(lead, "gencode") || contains(lead, "arch=") || contains(lead, "-dcuda");
}

bool read_stated(Text line, Sightings& found) {
  const std::string lowered = lower(line);
  const Text text = lowered;
  bool any = false;
  for (size_t at = 0, start = 0; at < text.size(); ++at) {
    const Claim claim = claim_starting(text, at);
    if (!claim.capability)
      continue;
    start = std::max(start, at - std::min(at, kContext));
    // An error tells what is required, and then what "your GPU" has.
    const size_t own = text.substr(start, at - start).rfind(" your ");
    const bool is_own = own != Text::npos && contains(text.substr(0, kContext), "error: ");
    if (is_own)
      start += own + 6;
    const Text lead = text.substr(start, at - start);
    const Text rest = text.substr(at + claim.size, kContext);
    const std::optional<int> index = device_index(lead);
    if (goes_on(rest) || is_amds(lead, rest) || is_setting(lead, line.substr(at, claim.size)))
      return any;
    std::string name = product_in(line.substr(start, lead.size()));
    if (is_sentence(without_name(lead, name), index || is_own))
      return any;
    const bool is_output = index || is_own || is_known_form(line, lead, text.substr(at), rest);
    if (const std::optional<Trust> trust = trust_in(claim, lead, name, is_output)) {
      if (name.empty())
        name = name_after(line.substr(at + claim.size, kContext));
      found.see({name, claim.capability, name.empty() ? index : index.value_or(0), *trust});
      any = true;
    }
    start = at + claim.size;
    at = start - 1;
  }
  return any;
}

} // namespace cuda_arch
