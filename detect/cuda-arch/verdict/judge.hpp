// From what the driver does with each fatbin to one verdict on a binary.
#pragma once

#include <set>

#include "binary/scan.hpp"
#include "verdict/rule.hpp"

namespace cuda_arch {

enum class Verdict { none, runs, jit, unverified, partial, fails };

const char* name(Verdict verdict);

// The fatbins that do not load for one reason.
struct Problem {
  Outcome reason = Outcome::not_covered;
  size_t fatbins = 0;
  Version driver; // see Ruling
  // Of the first few of them:
  std::set<Code> has;
  Strings kernels;
  Strings origins; // members of a static archive, or the stems of source files
};

struct Judgement {
  Verdict verdict = Verdict::none;
  std::optional<Code> uses; // by a fatbin that loads: PTX, if any needs it
  std::vector<Problem> problems;
};

// One for each GPU.
std::vector<Judgement> judge(const Binary& binary, const Gpus& gpus);

} // namespace cuda_arch
