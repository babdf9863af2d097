// Telling a file's format, and finding the binaries in it.
#pragma once

#include <functional>

#include "binary/fatbin.hpp"

namespace cuda_arch {

enum class Format { elf, pe, cubin, fatbin, ptx, static_archive, container };

const char* name(Format format);

// What gets one verdict. A static archive is one binary; a wheel holds many.
struct Binary {
  std::string path; // of a member, as in "a.whl(lib/b.so)"
  Format format = Format::elf;
  Source source;
  Fatbins fatbins;
};

// A member is in memory only while `found` runs. What that throws goes to `failed`.
struct Visitor {
  std::function<void(const Binary&)> found;
  std::function<void(const std::string& path, const std::string& cause)> failed;
};

// A file of an unknown format is an error if the user `named` it, and is passed over if it only
// lay in a folder.
void scan(const std::string& path, const Source& source, bool named, const Visitor& visitor);

} // namespace cuda_arch
