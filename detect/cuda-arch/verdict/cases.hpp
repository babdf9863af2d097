// A binary's fatbins, each with its ruling on one GPU, and what is inside them.
#pragma once

#include <map>

#include "binary/image.hpp"
#include "verdict/judge.hpp"

namespace cuda_arch {

// cuBLASLt has a thousand fatbins for other GPUs. Past this many, one of each list is opened.
constexpr size_t kExplained = 8;

struct Case {
  const Fatbin* fatbin;
  Ruling ruling;
  bool needed = false; // it does not load, and a partial file cannot do without it
};
using Cases = std::vector<Case>;
using Members = std::vector<const Case*>;

inline bool fails(Outcome outcome) {
  return !passes(outcome);
}

inline bool is_needed(const Case* each) {
  return each->needed;
}

// Opens as few images as it can, and each only once.
class Opener {
public:
  explicit Opener(const Binary& subject) : binary(subject) {}

  // One cubin answers for all of its target and format.
  Version toolkit(const Image& image);
  const Contents& contents(const Fatbin& fatbin);
  // Every program has a fatbin without kernels from its link step, for SASS only.
  bool matters(const Fatbin& fatbin);
  // The member or source file that it came from, if that is known.
  std::string origin(const Fatbin& fatbin);
  bool any_that_matters(const Cases& cases, bool (*test)(Outcome));

private:
  const Binary& binary;
  std::map<const Fatbin*, Contents> opened;
  std::map<std::tuple<Code, Version, Compression, bool>, Version> toolkits;
  std::optional<std::map<uint64_t, std::string>> origins;
};

} // namespace cuda_arch
