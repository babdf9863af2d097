// The driver has refused some code. Whether a binary holds it, and why it does not load.
#pragma once

#include "verdict/cases.hpp"

namespace cuda_arch {

// What is known of the code.
struct Sought {
  std::string kernel;       // mangled; empty if none was named
  bool is_cut = false;      // `kernel` is only the start of the name
  bool is_variable = false; // and not a kernel
  bool as_data = false;     // the program handed it to the driver itself
};

struct Blame {
  std::set<std::string> kernels;  // the whole names that fit
  std::optional<Problem> problem; // none if by the rule it does load
  List list;                      // of a fatbin with the kernel, or else one that needs the JIT
  bool needs_jit = false;
};

// Keeps what it has opened, as one file can be asked about many kernels.
class Suspect {
public:
  Suspect(Binary subject, const Gpu& gpu);
  Suspect(const Suspect&) = delete;
  Suspect& operator=(const Suspect&) = delete;

  const Binary& file() const { return binary; }
  // Whether `check` refuses the file for its code.
  bool is_refused();
  // Nothing if no fatbin that fails holds the code.
  std::optional<Blame> failing(const Sought& sought);
  // Nothing if no fatbin that should load holds it.
  std::optional<Blame> loading(const Sought& sought);

private:
  Binary binary;
  Opener opener;
  Cases cases;
  std::map<const Fatbin*, Strings> kernels;

  Strings matches(const Fatbin& fatbin, const Sought& sought);
  bool could_be(const Fatbin& fatbin, const Sought& sought);
  Members failing_kernels(const Sought& sought);
  Members failing_variables();
  Members failing_with_link(const Sought& sought);
  Blame blame(const Members& members, const Sought& sought);
};

} // namespace cuda_arch
