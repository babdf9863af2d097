// From what the driver does with each fatbin to one verdict on a binary.
#pragma once

#include "binary/scan.hpp"
#include "verdict/partial.hpp"
#include "verdict/rule.hpp"

namespace cuda_arch {

enum class Verdict { none, runs, jit, unverified, partial, fails };

const char* name(Verdict verdict);

List list_of(const Fatbin& fatbin);

// The fatbins that were built for one list of architectures.
struct Group {
  List list;
  size_t fatbins = 0;
  size_t needed = 0; // of those of a partial file that do not load, how many it cannot do without
};
using Groups = std::vector<Group>; // the largest first

// The fatbins that do not load for one reason.
struct Problem {
  Outcome reason = Outcome::not_covered;
  size_t fatbins = 0;
  Version driver;            // see Ruling
  Version runtime;           // if the cause is the linked CUDA runtime; there are no groups then
  bool concatenated = false; // if it is how the images are packed
  Groups groups;
  // Of the first few of them, and only of those that are needed if any is:
  Version toolkit;
  Strings kernels;
  Strings origins; // members of a static archive, or the stems of source files
};

struct Judgement {
  Verdict verdict = Verdict::none;
  std::optional<Code> uses; // by a fatbin that loads: PTX, if any needs it
  Version driver;           // the CUDA version that a driver must have for what loads
  bool incomplete = false;  // it is partial, and what does not load is needed
  std::vector<Problem> problems;
  Groups loading; // if the verdict is partial
};

// The verdict on several files together: partial if some load and some do not.
Verdict combine(Verdict one, Verdict other);

enum class Detail {
  verdicts, // without `problems` and `loading`
  causes,
};

// One for each GPU.
std::vector<Judgement> judge(const Binary& binary, const Gpus& gpus,
                             Detail detail = Detail::causes);

} // namespace cuda_arch
