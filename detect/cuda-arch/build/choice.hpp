// The list for one toolkit, as the module's `native` policy chooses it, and what is wrong with it.
// tests/cases/choosing.jsonl holds the two together.
#pragma once

#include <set>

#include "verdict/rule.hpp"

namespace cuda_arch {

struct Nvcc {
  std::string path;
  Version version;
  std::set<int> architectures;

  // With the architectures that the table gives that version.
  static Nvcc from_table(Version version);
};

struct Objection {
  std::string reason; // the module's tag
  Gpu gpu;
  bool is_error = false;
};

struct Choice {
  Gpus gpus; // as the toolkit numbers them, without those that are skipped
  std::set<Code> codes;
  std::vector<Objection> objections;

  bool is_refused() const;
};

// `warns` is CUDA_ARCH_CHECK=warn.
Choice choose(const Gpus& gpus, const Nvcc& nvcc, bool warns);

// As CMake spells a list: 75-real;86.
std::string cmake_list(const std::set<Code>& codes);

// The value for TORCH_CUDA_ARCH_LIST, which is set before any toolkit is known. An `a` in the
// `given` value is kept, as a project may need it.
std::string torch_list(const Gpus& gpus, const std::string& given);

} // namespace cuda_arch
