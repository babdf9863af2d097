// Finding a program's shared libraries as glibc's loader would, without running anything.
#pragma once

#include <map>

#include "base/source.hpp"

namespace cuda_arch {

struct Library {
  std::string name;
  std::string path; // empty if it was not found
  std::string needed_by;

  static Library missing(const std::string& library, const std::string& user) {
    Library lacking;
    lacking.name = library;
    lacking.needed_by = user;
    return lacking;
  }
};

// What an ELF file asks of the loader.
struct Needs {
  uint16_t machine = 0;
  bool has_interpreter = false;
  std::string soname;
  Strings libraries;
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;
};

Needs read_needs(const Source& file);

// The paths that /etc/ld.so.cache has for each name.
using LoaderCache = std::multimap<std::string, std::string>;
LoaderCache read_loader_cache(Text bytes);
// Those that a processor with these levels of glibc-hwcaps can use, best first.
Strings cached_paths(const LoaderCache& cache, const std::string& name, Strings levels);

// In the order of loading, without the driver's own. A file that is no sound ELF file needs none.
std::vector<Library> shared_libraries(const std::string& path);

// What the loader loads before a program's own libraries. It goes on without those that it lacks.
Strings preloaded();

// Where the loader finds a name for the library at `path`, or nothing.
std::string find_needed(const std::string& path, const Needs& needs, const std::string& name);
// The file of that name that the library's own RPATH or RUNPATH leads to, or nothing.
std::string find_on_own_path(const std::string& path, const Needs& needs, const std::string& name);

// Whether it is a library of the driver or of a language's run time, which hold no kernels. Build
// machines lack the first, and cross builds the second.
bool is_system_library(Text name);

} // namespace cuda_arch
