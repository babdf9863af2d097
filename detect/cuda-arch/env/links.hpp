// Which libraries an environment's libraries need, and where those are.
#pragma once

#include "env/inventory.hpp"

namespace cuda_arch {

// All that is loaded with some libraries, but for the driver and the run times of languages.
struct Closure {
  std::set<std::string> paths;
  std::vector<Library> missing;
};

// Python loads many libraries into one process, so a file may rely on one that an earlier import
// brought. A name that is anywhere in the environment therefore counts as found.
class Links {
public:
  Links(const Layout& layout, const Packages& packages);

  // A file that is no shared library adds nothing.
  Closure closure(const Strings& paths) const;
  // The libraries that are loaded from beyond the environment.
  Strings outside() const;
  bool is_outside(const std::string& path) const { return !nodes.at(path).package; }

private:
  struct Node {
    const Package* package = nullptr;
    std::string loader; // of one from outside, the first file to need it
    Needs needs;
    bool is_dll = false;
    bool is_native = false; // this machine could load it, and so should have what it needs
    Strings found;
    Strings missing;
  };
  std::map<std::string, Node> nodes;
  std::multimap<std::string, std::string> by_name;
  std::set<std::string> required;              // the canonical names that packages in use ask for
  std::map<std::string, std::string> preloads; // by the name that each stands in for
  fs::path base;

  static Node read_node(const std::string& path);
  void add_preload(const std::string& name);
  void add_package(const Package& package);
  // Finds what a file needs. Returns those from outside that are new.
  Strings follow(const std::string& path);
  std::string in_environment(const Node& node, const std::string& name) const;
  std::string on_system(const std::string& path, const std::string& name) const;
  std::string find(const std::string& path, const std::string& name) const;
};

// Whether it is the CUDA runtime or one of NVIDIA's libraries.
bool is_cuda_library(Text name);

} // namespace cuda_arch
