// Finding the binaries in a file.
#pragma once

#include <functional>
#include <set>

#include "binary/fatbin.hpp"
#include "binary/format.hpp"

namespace cuda_arch {

// What gets one verdict. A static archive is one binary; a wheel holds many.
struct Binary {
  std::string path; // of a member, as in "a.whl(lib/b.so)"
  Format format = Format::elf;
  Source source;
  Fatbins fatbins;
};

// The calls come one at a time, but from any thread and in any order.
struct Visitor {
  using Complaint = std::function<void(const std::string& path, const std::string& cause)>;

  // A member can be read only while this runs. What it throws goes to `failed`.
  std::function<void(const Binary&)> found;
  // The file was named, or is known to be code, and cannot be read.
  Complaint failed;
  // The file was not read. Unless `likely_code`, its name and start suggest that it is only data.
  std::function<void(const std::string& path, const std::string& cause, bool likely_code)> unread;
  // Takes back what was said of these paths: no container of an image would see them.
  std::function<void(const std::set<std::string>& paths)> replaced;
};

// A file of an unknown format is an error if the user `named` it, and is passed over if it only
// lay in a folder.
void scan(const std::string& path, const Source& source, bool named, const Visitor& visitor);

// Whether it is a container image in the OCI layout.
bool is_image_folder(const std::string& path);
// Reads its blobs as those of a saved image.
void scan_image_folder(const std::string& path, const Visitor& visitor);

} // namespace cuda_arch
