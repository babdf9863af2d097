// What the module's cuda_arch_verify asks about a target. commands/Verify.cmake writes the file.
#pragma once

#include <set>

#include "gpu/gpu.hpp"

namespace cuda_arch {

// A file of a library that cuda_arch_target narrowed.
struct Narrowed {
  std::string path;
  std::set<int> excused; // the capabilities that it need not load on
};

struct VerifyPlan {
  std::string target;
  Gpus gpus;
  Strings binaries; // the target's file, and those that must load in full with it
  Strings prebuilt; // the objects and archives that it takes in ready-made
  Strings archives; // those that it links by name
  Strings own;      // the project's own archives, whatever they are called
  Strings toolkit;  // the folders of the toolkit's libraries
  std::vector<Narrowed> narrowed;
  bool is_archive = false; // and so does not hold what it links
};

// Each line is a key, a space and a CMake list. Throws for a key or a GPU that is not known.
VerifyPlan read_verify_plan(Text text);

} // namespace cuda_arch
