// What packages.json says of particular packages. Each of its entries names its source.
#pragma once

#include <map>

#include "base/text.hpp"

namespace cuda_arch {

// A release that pip installs by default on x86-64 Linux.
struct Build {
  std::string name;
  std::string version;
  Version cuda;
  Version first_python; // none if any will do
  Version last_python;
  std::vector<int> sass;
  std::map<std::string, std::string> companions; // the releases that were built against it
};

struct Known {
  Strings names;         // patterns for canonical names; the first entry that matches counts
  Strings main;          // the files that it is of no use without; its others are extras
  bool one_list = false; // the commonest list in those is its own, and so must load
  bool optional = false; // it, or what installs it, works without its device code
  bool nvidia = false;   // it chooses its kernels by GPU, and there is no source to build
  bool serves = false;   // it is of use only to other packages, and so can be a leftover
  bool uses_nvrtc = false;
  int minimum = 0;       // the oldest capability that any release supports
  std::string cuda_file; // in site-packages; assigns its CUDA version to `cuda`
  // Of the libraries that have this, and then a CUDA version, in their names, it loads one.
  std::string per_cuda;
  std::string per_cuda_variable; // of the environment, which names that version
  std::string setting;           // for a build from source, with {8.6} or {86} for the capability
  bool setting_for_dependents = false;
  std::string page;                  // where its builds are listed
  std::map<int, std::string> majors; // what to install for each major version of CUDA
  Strings brings;                    // the packages that those pull in, in their newest release
  std::vector<Build> builds;         // the newest first
  Strings split;                     // its libraries that open their kernels from files beside them
  // By library, the package that has it for CUDA 13. Those for earlier versions end in -cu12.
  std::map<std::string, std::string> providers;

  // A pattern of `main` is for a file's name, with its folder's if it has a slash.
  bool is_main(Text path) const;
};

// All empty for a package that the table does not know.
const Known& known(Text name);

// The name of NVIDIA's package for pip with a library such as libcublas.so.12, or nothing.
std::string provider_of(Text library, int cuda_major);

// Whether NVIDIA's packages of that name for CUDA 12 and 13 write to the same files.
bool collides_across_majors(Text name);

// Whether the name is among those of any entry's `split`.
bool is_split(Text library);

// Defined in a file that the build writes.
extern const char* const kPackagesJson;

} // namespace cuda_arch
