// Which environment is meant, and where its Python looks for packages.
#pragma once

#include "env/disk.hpp"

namespace cuda_arch {

struct Site {
  fs::path folder;
  std::string python; // 3.12, if the path says
};

struct Layout {
  fs::path prefix;
  bool isolated = false;      // a virtual or conda environment, unlike /usr
  std::vector<Site> sites;    // in the order in which Python searches them
  std::vector<Site> projects; // the other folders that .pth files name
  fs::path base;              // of the Python that a virtual environment was made from
  fs::path extended;          // the environment that `uv run --with` laid this one over
};

// The virtual or conda environment that a site belongs to, or nothing.
fs::path environment_of(const fs::path& site);

// Whether a bare `pip` or `conda` would change that environment.
bool is_active(const fs::path& prefix);

// `named` is a prefix, its Python or its site-packages; without it, the active environment is
// taken. Throws if there is none.
Layout find_layout(const std::optional<std::string>& named);

} // namespace cuda_arch
