#include "env/inventory.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

namespace cuda_arch {
namespace {

std::string path_key(const fs::path& path) {
  return path.lexically_normal().generic_string();
}

// A project's folder also holds its history, environments and caches.
bool is_source_folder(const fs::path& folder) {
  const std::string name = file_name(folder);
  return !starts_with(name, ".") && name != "node_modules" && name != "__pycache__" &&
         !is_file(folder / "pyvenv.cfg") && !is_folder(folder / "conda-meta");
}

bool is_build_folder(const fs::path& folder) {
  return starts_with(file_name(folder), "build") && !is_file(folder / "__init__.py");
}

class Collector {
public:
  Inventory inventory;

  void add_conda_package(const fs::path& prefix, const fs::path& record) {
    Metadata metadata;
    try {
      metadata = read_conda_meta(text_of(record));
    } catch (const Error& error) {
      inventory.errors.push_back({record.string(), error.what()});
      return;
    }
    Package package = package_of(metadata, Installer::conda);
    package.prefix = prefix;
    for (const std::string& file : metadata.files) {
      for (const Text mark : {".dist-info", ".egg-info"})
        if (contains(file, mark))
          conda_infos[path_key(prefix / before(file, mark)) + std::string(mark)] =
              inventory.packages.size();
      claim(package, prefix, file);
    }
    inventory.packages.push_back(std::move(package));
  }

  void add_site(const Site& site) {
    for (const fs::path& entry : children(site.folder)) {
      if (is_leftover(entry))
        continue;
      if (entry.extension() == ".dist-info" || entry.extension() == ".egg-info")
        add_installed(site, entry);
      else if (entry.extension() == ".egg")
        add_egg(site, entry);
      else if (entry.extension() == ".egg-link")
        add_egg_link(site, entry);
    }
  }

  // Adds what no package claims, under the name of its topmost folder in `root`.
  void add_strays(const fs::path& root, bool recursive) {
    const size_t start = (root / "").generic_string().size();
    std::map<std::string, Package> strays;
    const auto enters = [&](const fs::path& folder) {
      return recursive && folder.filename() != "__pycache__" && !is_leftover(folder);
    };
    const auto file = [&](const std::string& path) {
      if (sort_of(path) == Sort::other || is_claimed(path))
        return;
      const size_t slash = path.find('/', start);
      add_file(strays[path.substr(start, slash == Text::npos ? slash : slash + 1 - start)], path);
    };
    walk(root, {enters, file, failed});
    for (auto& [name, stray] : strays) {
      stray.name = name;
      if (!stray.files.empty())
        inventory.packages.push_back(std::move(stray));
    }
  }

  // Adds what no package claims in a folder that a .pth file names.
  void add_project(const Site& project) {
    Package stray;
    stray.name = project.folder.generic_string() + "/";
    const auto file = [&](const std::string& path) {
      if (sort_of(path) == Sort::library && is_for_python(project.python, path) &&
          !is_claimed(path))
        add_file(stray, path);
    };
    const auto enters = [](const fs::path& folder) {
      return !is_build_folder(folder) && is_source_folder(folder);
    };
    walk(project.folder, {enters, file, unread});
    if (!stray.files.empty())
      inventory.packages.push_back(std::move(stray));
  }

  // Conda keeps its record of a package that pip has since replaced or hidden.
  void drop_hidden() {
    for (const auto& [info, index] : conda_infos)
      if (!is_folder(info) && !is_file(info) &&
          found.count(canonical_name(before(file_name(info), "-"))))
        hidden.insert(index);
    for (auto index = hidden.rbegin(); index != hidden.rend(); ++index)
      inventory.packages.erase(inventory.packages.begin() + static_cast<ptrdiff_t>(*index));
  }

private:
  std::unordered_set<std::string> claimed;
  std::map<std::string, size_t> conda_infos;     // the package that installed each dist-info
  std::multimap<std::string, const Site*> found; // by canonical name
  std::set<size_t> hidden;
  std::set<std::string> closed;
  const Visitor::Complaint failed = [this](const std::string& path, const std::string& cause) {
    inventory.errors.push_back({path, cause});
  };
  const Visitor::Complaint unread = [this](const std::string& path, const std::string& cause) {
    if (closed.insert(path).second) // a project may be walked more than once
      inventory.unread.push_back({path, cause});
  };

  // An uninstall that was cut short leaves ~orch, which nothing imports.
  static bool is_leftover(const fs::path& path) { return starts_with(file_name(path), "~"); }

  bool is_claimed(const std::string& path) const {
    return claimed.count(path) || claimed.count(path_key(resolved(path)));
  }

  static Package package_of(const Metadata& metadata, Installer installer) {
    Package package;
    package.name = metadata.name;
    package.version = metadata.version;
    package.installer = installer;
    package.entry = &known(metadata.name);
    package.needs = metadata.needs;
    return package;
  }

  std::string text(const fs::path& path) {
    try {
      return text_of(path);
    } catch (const Error& error) {
      failed(path.string(), error.what());
      return {};
    }
  }

  // `stem` is name-version, and stands in for metadata that is missing.
  Package describe(const fs::path& metadata_file, const std::string& stem) {
    Metadata metadata = read_metadata(text(metadata_file));
    if (metadata.name.empty()) {
      metadata = Metadata();
      metadata.name = before(stem, "-");
      metadata.version = before(after(stem, "-"), "-");
    }
    return package_of(metadata, Installer::pip);
  }

  void add_file(Package& package, const std::string& path, std::optional<uint64_t> size = {}) {
    const Sort sort = sort_of(path);
    if (sort == Sort::other)
      return;
    const bool is_new = claimed.insert(path).second;
    if (sort == Sort::packed) {
      inventory.archives += is_new;
    } else if (!is_file(path)) {
      if (sort == Sort::library)
        package.missing.push_back(path);
    } else if (sort != Sort::unknown || looks_binary(path)) {
      const std::string& real = *package.files.insert(path_key(resolved(path))).first;
      claimed.insert(real);
      if (sort == Sort::library)
        package.libraries.emplace(file_name(path), real);
      if (sort == Sort::library && size)
        package.sizes[real] = *size;
    }
  }

  void claim(Package& package, const fs::path& base, Text file, std::optional<uint64_t> size = {}) {
    if (sort_of(file) != Sort::other) // which is most of them, so it comes before any path is made
      add_file(package, path_key(base / replace_all(file, "\\", "/")), size);
  }

  void claim_folder(Package& package, const fs::path& folder) {
    walk(folder, {[](const fs::path&) { return true; },
                  [&](const std::string& path) { add_file(package, path); }, failed});
  }

  // Without a list of files, the names that it can be imported by must do.
  void claim_modules(Package& package, const Site& site, const fs::path& info) {
    const std::string names = text(info / "top_level.txt");
    std::vector<Text> modules = lines(names);
    const std::string own = replace_all(canonical_name(package.name), "-", "_");
    if (modules.empty())
      modules.emplace_back(own);
    for (const fs::path& entry : children(site.folder)) {
      const std::string name = file_name(entry);
      if (std::find(modules.begin(), modules.end(), before(name, ".")) == modules.end())
        continue;
      if (is_folder(entry))
        claim_folder(package, entry);
      else
        add_file(package, path_key(entry));
    }
  }

  // The modules of an editable install lie among its sources. Its build folder has stale copies
  // of them, unless it is where they are imported from.
  void claim_sources(Package& package, const Site& site, const fs::path& project) {
    package.editable = true;
    for (const bool in_build : {false, true}) {
      const auto enters = [&](const fs::path& folder) {
        return (in_build || !is_build_folder(folder)) && is_source_folder(folder);
      };
      const auto file = [&](const std::string& path) {
        if (sort_of(path) == Sort::library && is_for_python(site.python, path) && is_file(path))
          add_file(package, path);
      };
      const auto is_library = [](const std::string& path) {
        return sort_of(path) == Sort::library;
      };
      if (!in_build || std::none_of(package.files.begin(), package.files.end(), is_library))
        walk(resolved(project), {enters, file, unread});
    }
  }

  // Whether a folder that Python searches earlier has a package of that name.
  bool is_hidden(const Site& site, const std::string& name) {
    const auto [first, last] = found.equal_range(canonical_name(name));
    const bool earlier = std::any_of(first, last, [&](const auto& entry) {
      const std::string& python = entry.second->python;
      return entry.second != &site &&
             (python == site.python || python.empty() || site.python.empty());
    });
    found.emplace(canonical_name(name), &site);
    return earlier;
  }

  void add(const Site& site, Package package) {
    package.python = site.python;
    package.prefix = environment_of(site.folder);
    if (!is_hidden(site, package.name))
      inventory.packages.push_back(std::move(package));
  }

  void add_installed(const Site& site, const fs::path& info) {
    const bool is_egg = info.extension() == ".egg-info";
    Package package = describe(is_file(info) ? info : info / (is_egg ? "PKG-INFO" : "METADATA"),
                               info.stem().string());
    if (const auto conda = conda_infos.find(path_key(info)); conda != conda_infos.end()) {
      if (is_hidden(site, package.name))
        hidden.insert(conda->second);
      return;
    }
    if (trim(text(info / "INSTALLER")) == "uv")
      package.installer = Installer::uv;
    const std::string record = text(info / "RECORD");
    const std::string listed = is_egg ? text(info / "installed-files.txt") : "";
    for (const Recorded& file : read_record(record))
      claim(package, site.folder, file.path, file.size);
    for (const Text file : lines(listed))
      claim(package, info, file);
    if (record.empty() && listed.empty())
      claim_modules(package, site, info);
    const std::string origin = text(info / "direct_url.json");
    package.from_index = origin.empty();
    if (const std::string project = read_editable_folder(origin); is_folder(project))
      claim_sources(package, site, project);
    add(site, std::move(package));
  }

  // What `setup.py install` leaves: a folder or a zip file.
  void add_egg(const Site& site, const fs::path& egg) {
    Package package = describe(egg / "EGG-INFO" / "PKG-INFO", egg.stem().string());
    if (is_folder(egg))
      claim_folder(package, egg);
    else
      add_file(package, path_key(egg));
    // Earlier versions stay on the disk, but leave the list.
    const std::string in_use = text(site.folder / "easy-install.pth");
    if (in_use.empty() || contains(in_use, file_name(egg)))
      add(site, std::move(package));
  }

  // What `setup.py develop` leaves: the path of the project.
  void add_egg_link(const Site& site, const fs::path& link) {
    const std::string target = text(link);
    const std::vector<Text> paths = lines(target);
    if (paths.empty() || !is_folder(site.folder / paths.front()))
      return;
    const fs::path project = site.folder / paths.front();
    const std::string stem = replace_all(link.stem().string(), "-", "_");
    Package package = describe(project / (stem + ".egg-info") / "PKG-INFO", stem);
    claim_sources(package, site, project);
    add(site, std::move(package));
  }
};

// A size that no record has is the work of strip or patchelf, and not of another package.
void mark_overwritten(Packages& packages) {
  std::map<std::string, std::vector<Package*>> claimants;
  for (Package& package : packages)
    for (const auto& [path, size] : package.sizes)
      claimants[path].push_back(&package);
  for (const auto& [path, all] : claimants) {
    std::error_code ignored;
    const uint64_t size = all.size() > 1 ? fs::file_size(path, ignored) : 0;
    const Package* writer = nullptr;
    for (const Package* package : all)
      if (package->sizes.at(path) == size)
        writer = package;
    for (Package* package : all)
      if (writer && package->sizes.at(path) != size)
        package->overwritten[path] = writer->name;
  }
}

} // namespace

const char* name(Installer installer) {
  constexpr std::array names{"", "pip", "uv", "conda"};
  return names.at(static_cast<size_t>(installer));
}

bool Package::is_named_for_cuda() const {
  return !facts().names.empty() || contains(lower(name), "gpu") || contains(lower(name), "cuda");
}

Inventory take_inventory(const Layout& layout) {
  Collector collector;
  for (const fs::path& record : children(layout.prefix / "conda-meta"))
    if (record.extension() == ".json")
      collector.add_conda_package(layout.prefix, record);
  for (const Site& site : layout.sites)
    collector.add_site(site);
  collector.drop_hidden();
  for (const Site& site : layout.sites)
    collector.add_strays(site.folder, true);
  for (const Site& project : layout.projects)
    collector.add_project(project);
  if (layout.isolated)
    for (const char* folder : {"lib", "lib64", "Library/bin"})
      if (is_folder(layout.prefix / folder))
        collector.add_strays(resolved(layout.prefix / folder), false);
  mark_overwritten(collector.inventory.packages);
  return std::move(collector.inventory);
}

} // namespace cuda_arch
