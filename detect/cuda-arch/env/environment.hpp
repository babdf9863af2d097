// An environment, with a verdict on each of its packages.
#pragma once

#include "env/compilers.hpp"
#include "env/standing.hpp"

namespace cuda_arch {

// A package with device code, or with an obstacle to it.
struct Installed {
  Package package;
  Loaded loaded;
  std::vector<Standing> standings; // one for each GPU
  std::set<std::string> uses;      // canonical names; see Usage

  const Known& facts() const { return package.facts(); }
  // The GPU on which it fares worst.
  size_t worst() const;
  // The major versions of CUDA that its code was built with. 0 stands for one that is not known.
  std::set<int> majors() const;
};

// The package that others take their CUDA version from, which is PyTorch.
struct Framework {
  std::string name;
  Version cuda;
};

struct Environment {
  Layout layout;
  Survey survey;
  std::vector<Installed> packages; // failures first
  Packages others;
  Packages leftovers; // NVIDIA's, for a CUDA that no other package is built for, and unused
  std::map<std::string, std::set<std::string>> linked; // see Usage, by canonical name
  std::multimap<std::string, Library> unloadable;      // see Loaded, by package
  std::vector<Compiler> compilers;
  Framework framework;
  std::optional<Compiler> nvcc; // sought only if there is a framework
  size_t archives = 0;          // see Inventory

  // Of all three lists.
  std::vector<const Package*> all() const;
  // Null if it is not installed.
  const Package* find(Text name) const;
  int exit_code() const;
};

Environment judge_environment(const Layout& layout, const Gpus& gpus, bool allow_partial,
                              const Progress& progress);

} // namespace cuda_arch
