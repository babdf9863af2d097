// Which packages use which, by their requirements and by the libraries that they link.
#pragma once

#include "env/loaded.hpp"

namespace cuda_arch {

class Usage {
public:
  // `loaded` has an entry for each package.
  Usage(const Packages& packages, const std::vector<Loaded>& loaded, const Links& links);

  // The canonical names of all that these use, installed or not. Nothing records which of a
  // package's own extras were installed, so all of them count.
  std::set<std::string> used_by(const std::vector<const Package*>& users) const;

  // Of those whose libraries it links, directly or not.
  const std::set<std::string>& linked_by(const Package& package) const {
    return linked.at(&package);
  }

private:
  std::map<std::string, const Package*> by_name;
  std::map<const Package*, std::set<std::string>> linked;
};

} // namespace cuda_arch
