#include "env/layout.hpp"

#include <algorithm>
#include <deque>

#include "base/system.hpp"
#include "env/metadata.hpp"

namespace cuda_arch {
namespace {

constexpr const char* kAskPython =
    "cuda-arch env \"$(python3 -c 'import sys; print(sys.prefix)')\"";

using system::variable;

// Empty if there is none.
fs::path active_prefix() {
  const std::string venv = variable("VIRTUAL_ENV");
  const std::string conda = variable("CONDA_PREFIX");
  if (venv.empty() || conda.empty())
    return venv + conda;
  // The one that was activated last has put its programs first.
  const std::string path = variable("PATH");
  const auto place = [&](const std::string& prefix) {
    return std::min(path.find(prefix + "/bin"), path.find(prefix + "\\Scripts"));
  };
  return place(conda) < place(venv) ? conda : venv;
}

// The link to a virtual environment's Python leads out of it, so it is not followed.
fs::path prefix_of_program(const fs::path& program) {
  const fs::path folder = resolved(fs::absolute(program).parent_path());
  return folder.filename() == "bin" || folder.filename() == "Scripts" ? folder.parent_path()
                                                                      : folder;
}

bool holds(const fs::path& folder, const char* extension) {
  const std::vector<fs::path> paths = children(folder);
  return std::any_of(paths.begin(), paths.end(),
                     [&](const fs::path& path) { return path.extension() == extension; });
}

// 3.12 from python3.12, python3.12t or 3.12.3.final.0.
std::string python_version(Text text) {
  text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
  const std::vector<Text> parts = split(text.substr(0, text.find_first_not_of("0123456789.")), '.');
  return parts.size() < 2 ? "" : std::string(parts[0]) + "." + std::string(parts[1]);
}

// Returns whether it is new.
bool add_site(std::vector<Site>& sites, const fs::path& folder) {
  const fs::path real = resolved(folder); // lib64 is often a link to lib
  const auto same = [&](const Site& site) { return site.folder == real; };
  if (!is_folder(folder) || std::any_of(sites.begin(), sites.end(), same))
    return false;
  sites.push_back({real, python_version(file_name(real.parent_path()))});
  return true;
}

// Those of one version of Python, or of all if none is given.
void add_sites(std::vector<Site>& sites, const fs::path& prefix, const std::string& python) {
  for (const char* lib : {"local/lib64", "local/lib", "lib64", "lib"}) {
    for (const fs::path& folder : children(prefix / lib)) {
      const std::string name = file_name(folder);
      const std::string version = python_version(name);
      if ((starts_with(name, "python") || starts_with(name, "pypy")) &&
          (python.empty() || version.empty() || version == python))
        for (const char* site : {"site-packages", "dist-packages"})
          add_site(sites, folder / site);
    }
  }
  add_site(sites, prefix / "Lib" / "site-packages");
}

// What `pip install --user` fills. It comes before conda's and the system's packages.
void add_user_sites(std::vector<Site>& sites, const std::string& python) {
  if (python.empty() || !variable("PYTHONNOUSERSITE").empty())
    return;
  if (const std::string base = variable("PYTHONUSERBASE"); !base.empty())
    add_sites(sites, base, python);
  else if (const std::string home = variable("HOME"); !home.empty())
    add_sites(sites, fs::path(home) / ".local", python);
}

// What PYTHONPATH names comes before all else.
void put_search_path_first(std::vector<Site>& sites) {
  const std::string list = variable("PYTHONPATH");
  std::vector<Site> all;
  for (const Text folder : split(list, fs::path::preferred_separator == '/' ? ':' : ';'))
    if (holds(folder, ".dist-info")) // a project's own folder has only an egg-info
      add_site(all, folder);
  for (const Site& site : sites)
    add_site(all, site.folder);
  sites = all;
}

void add_virtual_sites(Layout& layout, const std::string& config, bool active) {
  const std::string python =
      python_version(read_setting(config, "version") + " " + read_setting(config, "version_info"));
  add_sites(layout.sites, layout.prefix, python);
  if (layout.sites.empty())
    add_sites(layout.sites, layout.prefix, "");
  const std::string home = read_setting(config, "home");
  if (const std::string extended = read_setting(config, "extends-environment"); !extended.empty())
    layout.extended = resolved(extended);
  if (home.empty())
    return;
  layout.base = prefix_of_program(fs::path(home) / "python");
  if (lower(read_setting(config, "include-system-site-packages")) != "true")
    return;
  if (active)
    add_user_sites(layout.sites, python);
  add_sites(layout.sites, layout.base, python);
}

// A .pth file can lay one environment over another, or add a project's folder. Returns the sites
// that it adds by a call, whose own .pth files Python reads in turn.
std::vector<Site> add_linked(Layout& layout, const Site& site, Text text) {
  std::vector<Site> called;
  for (const Text line : lines(text)) {
    if (starts_with(line, "import ") || starts_with(line, "import\t")) {
      for (const std::string& folder : read_added_sites(line))
        if (add_site(layout.sites, folder))
          called.push_back(layout.sites.back());
    } else if (const fs::path folder = site.folder / line;
               !starts_with(line, "#") && is_folder(folder)) {
      if (holds(folder, ".dist-info"))
        add_site(layout.sites, folder);
      else
        layout.projects.push_back({resolved(folder), site.python});
    }
  }
  return called;
}

void add_linked_sites(Layout& layout) {
  for (std::deque<Site> left(layout.sites.begin(), layout.sites.end()); !left.empty();
       left.pop_front())
    for (const fs::path& path : children(left.front().folder))
      if (path.extension() == ".pth")
        for (const Site& called : add_linked(layout, left.front(), text_of(path)))
          left.push_back(called);
}

} // namespace

fs::path environment_of(const fs::path& site) {
  const fs::path above = site.parent_path().parent_path(); // Windows has no python3.12 in between
  for (const fs::path& prefix : {above, above.parent_path()})
    if (is_file(prefix / "pyvenv.cfg") || is_folder(prefix / "conda-meta"))
      return prefix;
  return {};
}

bool is_active(const fs::path& prefix) {
  const fs::path active = active_prefix();
  return !active.empty() && resolved(active) == prefix;
}

Layout find_layout(const std::optional<std::string>& named) {
  const fs::path given = named ? fs::path(*named) : active_prefix();
  if (!named && given.empty())
    throw Error(std::string("no virtual or conda environment is active. Activate one, or run: ") +
                (is_file(".venv/pyvenv.cfg") ? "cuda-arch env .venv" : kAskPython));
  const bool is_python = is_file(given) && starts_with(file_name(given), "python");
  if (!is_python && !is_folder(given))
    throw Error(given.string() + (is_file(given) ? ": not a folder; for a file, use cuda-arch check"
                                                 : ": no such folder. For a conda environment, "
                                                   "give the path that `conda env list` shows"));
  Layout layout;
  layout.prefix = is_python ? prefix_of_program(given) : resolved(given);
  const bool is_virtual = is_file(layout.prefix / "pyvenv.cfg");
  layout.isolated = is_virtual || is_folder(layout.prefix / "conda-meta");
  if (is_virtual) {
    add_virtual_sites(layout, text_of(layout.prefix / "pyvenv.cfg"), !named);
  } else {
    std::vector<Site> own;
    add_sites(own, layout.prefix, "");
    if (!named && !own.empty())
      add_user_sites(layout.sites, own.front().python);
    for (const Site& site : own)
      add_site(layout.sites, site.folder);
  }
  if (layout.sites.empty() &&
      (holds(layout.prefix, ".dist-info") || holds(layout.prefix, ".egg-info")))
    add_site(layout.sites, layout.prefix);
  if (layout.sites.empty() && !is_folder(layout.prefix / "conda-meta"))
    throw Error(given.string() + ": not an environment: it has no site-packages and no conda-meta. "
                                 "For any other folder, use cuda-arch check");
  add_linked_sites(layout);
  if (!named)
    put_search_path_first(layout.sites);
  return layout;
}

} // namespace cuda_arch
