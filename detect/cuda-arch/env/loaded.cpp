#include "env/loaded.hpp"

#include "base/system.hpp"

namespace cuda_arch {
namespace {

// The file, or its members, as far as they have kernels.
std::vector<File> code_at(const std::string& path, const FilesByPath& files) {
  std::vector<File> found;
  const auto add = [&](const File& file) {
    if (file.judgements.front().verdict != Verdict::none)
      found.push_back(file);
  };
  for (auto [each, end] = files.equal_range(path); each != end; ++each)
    add(*each->second);
  const std::string members = path + "(";
  for (auto each = files.lower_bound(members);
       each != files.end() && starts_with(each->first, members); ++each)
    add(*each->second);
  return found;
}

// What is only for linking counts if there is nothing else.
std::vector<File> own_code(const Package& package, const FilesByPath& files) {
  std::vector<File> loaded;
  std::vector<File> linkable;
  std::set<std::string> current; // the modules for this Python hide those for others
  for (const auto& [name, path] : package.libraries)
    if (is_for_python(package.python, path))
      current.insert(without_numbers(path));
  for (const std::string& path : package.files)
    if (is_for_python(package.python, path) || !current.count(without_numbers(path)))
      for (File& file : code_at(path, files))
        (sort_of(path) == Sort::linkable ? linkable : loaded).push_back(std::move(file));
  return loaded.empty() ? linkable : loaded;
}

// 12.6 from 126.
Version packed_version(Text text) {
  const int number = to_number(text.substr(0, text.find_first_not_of(kDigits))).value_or(0);
  return {number / 10, number % 10};
}

// Keeps the library for that version, or else the nearest below, or else above, in its major.
// Returns false if no version is known.
bool choose_by_cuda(Loaded& loaded, const Known& facts, Version cuda) {
  const Version named = packed_version(system::variable(facts.per_cuda_variable.c_str()));
  const Version wanted = named ? named : cuda;
  std::map<Version, File> offered;
  bool has_choice = false;
  for (const File& file : loaded.files) {
    const Version version = packed_version(after(file_name(file.path), facts.per_cuda));
    has_choice = has_choice || version;
    if (named ? !(version != named) : version.major == wanted.major)
      offered.emplace(version, file); // a plain name sorts before one with _nocublaslt
  }
  if (!wanted || !has_choice)
    return !has_choice;
  if (offered.empty()) {
    loaded.obstacle.kind = Obstacle::Kind::other_cuda;
    loaded.obstacle.cuda = wanted;
    return true;
  }
  const auto above = offered.upper_bound(wanted);
  const File& chosen = (above == offered.begin() ? above : std::prev(above))->second;
  for (const File& file : loaded.files)
    if (file.path != chosen.path)
      loaded.passed_over.insert(file.path);
  loaded.files = {chosen};
  return true;
}

// CUDA's libraries come first, as those are the ones that we can help with.
Obstacle not_found(std::vector<Library> missing) {
  std::stable_partition(missing.begin(), missing.end(),
                        [](const Library& each) { return is_cuda_library(each.name); });
  Obstacle obstacle = Obstacle::at(Obstacle::Kind::not_found, missing.front().needed_by);
  for (const Library& library : missing)
    add_once(obstacle.libraries, library.name);
  return obstacle;
}

// The package's extension modules, each with what it links.
using Modules = std::map<std::string, Closure>;

Modules modules_of(const Package& package, const Links& links) {
  Modules modules;
  for (const auto& [name, path] : package.libraries)
    if (is_extension_module(path) && is_for_python(package.python, path))
      modules.emplace(path, links.closure({path}));
  return modules;
}

// What a file lacks itself, or else the CUDA libraries that each module that links it lacks.
std::vector<Library> missing_for(const std::string& path, const Modules& modules,
                                 const Links& links) {
  std::vector<Library> missing;
  for (const Library& library : links.closure({path}).missing)
    missing.push_back(Library::missing(library.name, path));
  if (!missing.empty() || modules.count(path))
    return missing;
  for (const auto& [module, closure] : modules) {
    if (!closure.paths.count(path))
      continue;
    const size_t known = missing.size();
    for (const Library& library : closure.missing)
      if (is_cuda_library(library.name))
        missing.push_back(Library::missing(library.name, module));
    if (missing.size() == known)
      return {};
  }
  return missing;
}

// Of the modules that have no stand-in, as those for several versions of CUDA have.
void note_missing_runtime(Loaded& loaded, const Modules& modules) {
  std::set<std::string> whole;
  for (const auto& [module, closure] : modules)
    if (closure.missing.empty())
      whole.insert(without_numbers(module));
  for (const auto& [module, closure] : modules)
    for (const Library& library : closure.missing)
      if (contains(library.name, "cudart") && !whole.count(without_numbers(module)))
        loaded.unloadable.push_back(Library::missing(library.name, module));
}

// The files with kernels, and the modules that link any.
Strings entries_of(const Loaded& loaded, const Modules& modules) {
  Strings paths;
  for (const File& file : loaded.files) {
    paths.push_back(file.path);
    for (const auto& [module, closure] : modules)
      if (closure.paths.count(file.path))
        paths.push_back(module);
  }
  return paths;
}

// Sets aside the files that lack a library. If that is all of them, the package cannot load.
void drop_unloadable(Loaded& loaded, const Modules& modules, const Links& links) {
  std::vector<File> whole;
  std::vector<Library> missing;
  for (const File& file : loaded.files) {
    const std::vector<Library> own = missing_for(file.path, modules, links);
    if (own.empty())
      whole.push_back(file);
    missing.insert(missing.end(), own.begin(), own.end());
  }
  if (missing.empty())
    return;
  if (whole.empty()) {
    loaded.obstacle = not_found(missing);
    return;
  }
  for (const Library& library : missing) {
    const auto replaces = [&](const File& file) {
      return without_numbers(file.path) == without_numbers(library.needed_by);
    };
    if (is_cuda_library(library.name) && std::none_of(whole.begin(), whole.end(), replaces))
      loaded.unloadable.push_back(library);
  }
  loaded.files = whole;
}

// Many packages without kernels have a plug-in for CUDA, so all of their libraries must lack it.
Obstacle binding_obstacle(const Package& package, const Links& links) {
  Obstacle obstacle;
  for (const auto& [name, path] : package.libraries) {
    const Closure closure = links.closure({path});
    if (closure.missing.empty())
      return {};
    obstacle = not_found(closure.missing);
    if (!is_cuda_library(obstacle.libraries.front()))
      return {};
  }
  return obstacle;
}

Obstacle lost_file(const Package& package, bool has_code) {
  const Known& facts = package.facts();
  const auto is_main = [&](const std::string& path) { return facts.is_main(path); };
  const auto gone = std::find_if(package.missing.begin(), package.missing.end(), is_main);
  if (gone != package.missing.end())
    return Obstacle::at(Obstacle::Kind::gone, *gone);
  // What loads NVIDIA's libraries by name, as JAX does, shows no need of them.
  if (package.is_named_for_cuda() && package.libraries.empty() && !package.missing.empty() &&
      (!facts.nvidia || is_cuda_library(file_name(package.missing.front()))))
    return Obstacle::at(Obstacle::Kind::gone, package.missing.front());
  for (const auto& [path, writer] : package.overwritten)
    if (has_code && is_main(path))
      return Obstacle::at(Obstacle::Kind::overwritten, path);
  return {};
}

// Adds the code of the system's libraries that these load.
void add_outside_code(Loaded& loaded, const Strings& roots, const FilesByPath& files,
                      const Links& links) {
  std::set<std::string> added;
  for (const std::string& root : roots)
    for (const std::string& path : links.closure({root}).paths)
      if (links.is_outside(path) && added.insert(path).second)
        for (File& file : code_at(path, files))
          loaded.files.emplace_back(std::move(file)).needed_by = root;
}

} // namespace

std::string without_numbers(Text path) {
  std::string text;
  for (const char c : path)
    if (!contains(kDigits, Text(&c, 1)))
      text += c;
  return text;
}

Loaded find_loaded(const Package& package, const FilesByPath& files, const Links& links,
                   Version cuda) {
  const Known& facts = package.facts();
  Loaded loaded;
  loaded.files = own_code(package, files);
  const bool has_code = !loaded.files.empty();
  loaded.obstacle = lost_file(package, has_code);
  const bool undecided = !facts.per_cuda.empty() && !choose_by_cuda(loaded, facts, cuda);
  if (loaded.obstacle || undecided) // beside a PyTorch without CUDA, it may load none of them
    return loaded;

  Strings roots;
  for (const auto& [name, path] : package.libraries)
    if (!has_code || facts.is_main(path))
      roots.push_back(path);
  if (!has_code && facts.nvidia) // plug-ins only
    return loaded;
  const Modules modules = modules_of(package, links);
  if (!has_code)
    loaded.obstacle = binding_obstacle(package, links);
  else if (const Closure main = links.closure(roots); !main.missing.empty())
    loaded.obstacle = not_found(main.missing);
  else
    drop_unloadable(loaded, modules, links);
  if (loaded.obstacle)
    return loaded;
  note_missing_runtime(loaded, modules);
  if (!facts.main.empty() || facts.nvidia)
    loaded.unloadable.clear();
  if (has_code && roots.empty())
    roots = entries_of(loaded, modules);
  if (has_code)
    for (const std::string& root : roots)
      loaded.linked[root] = links.closure({root}).paths;
  add_outside_code(loaded, roots, files, links);
  return loaded;
}

void add_stopped(Loaded& loaded, const Package& package, const std::vector<File>& stopped,
                 const Links& links) {
  std::vector<File> own;
  for (const File& file : stopped)
    if (package.files.count(file.path) && is_for_python(package.python, file.path))
      own.push_back(file);
  if (own.empty())
    return;
  Strings libraries;
  for (const auto& [name, path] : package.libraries)
    if (is_for_python(package.python, path))
      libraries.push_back(path);
  // One that another links, such as a bundled libgomp, is no way into the package.
  const std::set<std::string> linked = links.closure(libraries).paths;
  const auto does_without = [&](const std::string& path) {
    const std::set<std::string> needed = links.closure({path}).paths;
    return !linked.count(path) && std::none_of(own.begin(), own.end(), [&](const File& file) {
      return file.path == path || needed.count(file.path);
    });
  };
  const bool are_plugins = std::any_of(libraries.begin(), libraries.end(), does_without);
  if (are_plugins && !loaded.files.empty()) // the code that it links from outside decides
    return;
  loaded.are_plugins = are_plugins;
  loaded.files.insert(loaded.files.begin(), own.begin(), own.end());
}

} // namespace cuda_arch
