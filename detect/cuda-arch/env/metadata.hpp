// The files in which pip and conda record what they installed. Nothing here touches the disk.
#pragma once

#include "base/text.hpp"

namespace cuda_arch {

struct Requirement {
  std::string name;  // canonical
  std::string bound; // as in >=2.1,<3
  Strings extras;    // that it asks of that package
  std::string extra; // of the package that has the requirement, if it holds only with one
};

struct Metadata {
  std::string name;
  std::string version;
  std::vector<Requirement> needs;
  Strings files; // only conda keeps them in the same file
};

struct Recorded {
  std::string path;
  std::optional<uint64_t> size;
};

struct Mention {
  std::string table; // as in project.optional-dependencies
  std::string key;
  bool has_marker = false;
};

// As Python compares names: Foo_Bar becomes foo-bar.
std::string canonical_name(Text name);

// Without a byte order mark, blank lines, or spaces at the ends.
std::vector<Text> lines(Text text);

// METADATA or PKG-INFO.
Metadata read_metadata(Text text);
// RECORD, which is CSV.
std::vector<Recorded> read_record(Text text);
// A file of conda-meta. Throws if it is not one.
Metadata read_conda_meta(Text text);
// The folder that direct_url.json names for an editable install, or nothing.
std::string read_editable_folder(Text text);
// A value in pyvenv.cfg, or nothing.
std::string read_setting(Text text, Text key);
// The folders that a line of code in a .pth file gives to site.addsitedir, as plain strings.
Strings read_added_sites(Text line);
// Where pyproject.toml requires a package of that canonical name.
std::vector<Mention> read_mentions(Text text, Text name);
// The version that a Python file assigns to `cuda`, as PyTorch's version.py does.
Version read_cuda_version(Text text);

} // namespace cuda_arch
