// The device code that a package would really load, and what keeps it from loading on any GPU.
#pragma once

#include "env/links.hpp"

namespace cuda_arch {

struct Obstacle {
  enum class Kind {
    none,
    not_found,   // `libraries` are nowhere; `path` needs the first
    gone,        // `path` was removed
    overwritten, // `path` is now another package's
    other_cuda,  // it has no library for `cuda`, the version that it would ask for
  };
  Kind kind = Kind::none;
  std::string path;
  Strings libraries;
  Version cuda;

  static Obstacle at(Kind what, const std::string& file) {
    Obstacle obstacle;
    obstacle.kind = what;
    obstacle.path = file;
    return obstacle;
  }
  explicit operator bool() const { return kind != Kind::none; }
};

struct Loaded {
  std::vector<File> files; // with kernels, or stopped; `needed_by` is set for those from outside
  Obstacle obstacle;
  std::vector<Library> unloadable; // what is missing for modules that it may do without
  // What its main libraries link, or else its files with kernels and the modules that lead to them.
  std::map<std::string, std::set<std::string>> linked;
  std::set<std::string> passed_over; // its libraries for other versions of CUDA
  bool are_plugins = false;          // `files` have no kernels, and other modules do without them
};

using FilesByPath = std::multimap<Text, const File*>;

// `cuda` is the version of the environment's PyTorch, if that is known.
Loaded find_loaded(const Package& package, const FilesByPath& files, const Links& links,
                   Version cuda);

// Of a package without kernels, adds the libraries that are among the `stopped`: those whose CUDA
// runtime is too new for a driver.
void add_stopped(Loaded& loaded, const Package& package, const std::vector<File>& stopped,
                 const Links& links);

// The same for the builds of one module for several GPUs or CUDA versions, of which a package
// picks one.
std::string without_numbers(Text path);

} // namespace cuda_arch
