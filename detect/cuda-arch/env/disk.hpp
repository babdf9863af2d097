// Looking at an environment's files without opening more of them than is needed.
#pragma once

#include <filesystem>
#include <functional>

#include "base/text.hpp"

namespace cuda_arch {

namespace fs = std::filesystem;

inline std::string file_name(const fs::path& path) {
  return path.filename().string();
}

// These three take what cannot be reached to be absent.
bool is_folder(const fs::path& path);
bool is_file(const fs::path& path);
// Absolute and without links, as far as it exists.
fs::path resolved(const fs::path& path);

// The text of a file, or nothing if it is absent. Throws if it cannot be read.
std::string text_of(const fs::path& path);

// Sorted. Empty if the folder cannot be read.
std::vector<fs::path> children(const fs::path& folder);

// What a file's name says of it.
enum class Sort {
  other,    // source, text and well-known data
  packed,   // an archive, from which nothing is loaded
  library,  // a shared library
  device,   // device code by itself, or a zipped egg
  linkable, // a static library or an object
  unknown,  // only its first bytes tell
};

Sort sort_of(Text path);

// By its name. A source tree keeps the modules that were built for other versions of Python.
bool is_for_python(const std::string& python, Text path);
bool is_extension_module(Text path);

// Whether it starts as a program, a library or device code does, or cannot be opened to see.
bool looks_binary(const std::string& path);

struct Walker {
  std::function<bool(const fs::path& folder)> enters;
  std::function<void(const std::string& path)> file;
  std::function<void(const std::string& folder, const std::string& cause)> failed;
};

// Visits the files beneath a folder. Links to folders are followed once.
void walk(const fs::path& folder, const Walker& walker);

} // namespace cuda_arch
