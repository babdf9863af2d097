// Commands that change what is installed, in the words of the environment's own installer.
#pragma once

#include "env/inventory.hpp"

namespace cuda_arch {

struct Wanted {
  std::string name;  // may have extras, as in jax[cuda12]
  std::string bound; // as in ==2.7.1, or none
};

struct Change {
  enum class Kind {
    install,
    upgrade,
    restore,   // what is required and absent
    reinstall, // what is there, without what it requires
  };
  Kind kind = Kind::install;
  std::vector<Wanted> wanted;
  Strings removed;   // first
  Strings damaged;   // might be taken to satisfy a requirement, and so must be written again
  Strings colliding; // no longer needed, and on the same paths as what is to come
};

// "In this environment, run: pip install ...", for the environment that `package` is used in. Empty
// if a name or version has characters that none should, as a shell or the installer could take them
// for something else.
std::string instruction(const Change& change, const Package& package, const Layout& layout);

// As in 2.7.1+cu128, which only its maker's own index has.
inline bool has_local_version(const Package& package) {
  return contains(package.version, "+");
}

} // namespace cuda_arch
