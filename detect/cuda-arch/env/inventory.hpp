// The packages of an environment, with those of their files that may hold device code.
#pragma once

#include <set>

#include "env/known.hpp"
#include "env/layout.hpp"
#include "env/metadata.hpp"
#include "verdict/survey.hpp"

namespace cuda_arch {

enum class Installer { none, pip, uv, conda };

// Empty for none.
const char* name(Installer installer);

struct Package {
  std::string name; // for files that no package owns, their folder
  std::string version;
  Installer installer = Installer::none;
  bool editable = false;
  bool from_index = true; // and not from a file, a folder or a repository
  const Known* entry = &known("");
  std::string python; // see Site
  fs::path prefix;    // the environment that it is installed in, if it is in one
  std::vector<Requirement> needs;
  std::set<std::string> files; // without links; two packages may claim the same
  std::multimap<std::string, std::string> libraries; // the shared ones, by each name they have
  Strings missing;                       // shared libraries that it lists, but that are gone
  std::map<std::string, uint64_t> sizes; // of the shared libraries, as it installed them
  std::map<std::string, std::string> overwritten; // for each of those, the package that did it

  std::string str() const { return version.empty() ? name : name + " " + version; }
  const Known& facts() const { return *entry; }
  // For when its files cannot tell, as they are lost.
  bool is_named_for_cuda() const;
};
using Packages = std::vector<Package>;

struct Inventory {
  Packages packages;   // without those that an earlier one of the same name hides
  size_t archives = 0; // that were passed over
  std::vector<Unreadable> errors;
  std::vector<Unreadable> unread; // folders among a project's sources
};

Inventory take_inventory(const Layout& layout);

} // namespace cuda_arch
