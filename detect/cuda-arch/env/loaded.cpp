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
  for (const std::string& path : package.files)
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
    loaded.obstacle = {Obstacle::Kind::other_cuda, "", {}, wanted};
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
  Obstacle obstacle{Obstacle::Kind::not_found, missing.front().needed_by, {}, {}};
  for (const Library& library : missing)
    add_once(obstacle.libraries, library.name);
  return obstacle;
}

// Sets aside the files that lack a library. If that is all of them, the package cannot load.
void drop_unloadable(Loaded& loaded, const Links& links) {
  std::vector<File> whole;
  std::vector<Library> missing;
  for (const File& file : loaded.files) {
    const Closure closure = links.closure({file.path});
    if (closure.missing.empty())
      whole.push_back(file);
    for (const Library& library : closure.missing)
      missing.push_back({library.name, "", file.path});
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
    return {Obstacle::Kind::gone, *gone, {}, {}};
  // What loads NVIDIA's libraries by name, as JAX does, shows no need of them.
  if (facts.nvidia && package.libraries.empty() && !package.missing.empty() &&
      is_cuda_library(file_name(package.missing.front())))
    return {Obstacle::Kind::gone, package.missing.front(), {}, {}};
  for (const auto& [path, writer] : package.overwritten)
    if (has_code && is_main(path))
      return {Obstacle::Kind::overwritten, path, {}, {}};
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
  if (!has_code)
    loaded.obstacle = binding_obstacle(package, links);
  else if (const Closure main = links.closure(roots); !main.missing.empty())
    loaded.obstacle = not_found(main.missing);
  else
    drop_unloadable(loaded, links);
  if (loaded.obstacle)
    return loaded;
  if (!facts.main.empty() || facts.nvidia)
    loaded.unloadable.clear();
  if (has_code && roots.empty())
    for (const File& file : loaded.files)
      roots.push_back(file.path);
  add_outside_code(loaded, roots, files, links);
  return loaded;
}

} // namespace cuda_arch
