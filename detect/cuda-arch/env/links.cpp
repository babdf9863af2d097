#include "env/links.hpp"

#include <deque>

#include "base/glob.hpp"
#include "base/system.hpp"
#include "binary/cpu.hpp"
#include "binary/dlls.hpp"
#include "binary/elf_format.hpp"
#include "binary/host.hpp"
#include "verdict/vendor.hpp"

namespace cuda_arch {
namespace {

// What comes with the driver, with Python or with the system, wherever the environment is used.
bool is_taken_for_granted(const std::string& name) {
  static const Strings patterns{"libnvidia-*", "libnvcuvid.so*", "libnvoptix.so*", "libpython3*",
                                "nvcuvid.dll", "nvencodeapi*",   "api-ms-*",       "ext-ms-*"};
  return !is_cuda_library(name) && (is_system_library(name) || matches_any(patterns, name));
}

// Windows ignores the case of names.
std::string name_key(const std::string& name) {
  return ends_with(lower(name), ".dll") ? lower(name) : name;
}

// libcudnn.so.9 has no kernels, and opens libcudnn_ops.so.9 and its like by name.
Strings parts_of(const fs::path& library) {
  const std::string name = file_name(library);
  Strings parts;
  if (is_split(name))
    for (const fs::path& path : children(library.parent_path()))
      if (matches(replace_all(name, ".so.", "_*.so."), file_name(path)))
        parts.push_back(path.string());
  return parts;
}

} // namespace

bool is_cuda_library(Text name) {
  static const Strings patterns{"libcudart*", "cudart64_*",    "libnvrtc*",
                                "nvrtc64_*",  "libnvJitLink*", "nvjitlink_*"};
  return matches_any(patterns, name) || is_nvidias(name);
}

Links::Node Links::read_node(const std::string& path) {
  Node node;
  try {
    const Source file = Source::open(path);
    const std::string head = file.peek(0, 4096);
    node.is_dll = is_pe(head);
    node.is_native = node.is_dll == system::kWindows && cpu_of(head) == own_cpu();
    if (!node.is_dll) {
      node.needs = read_needs(file);
      return node;
    }
    const Imports imports = pe_imports(file);
    node.needs.machine = imports.machine;
    for (const Import& dll : imports.dlls)
      if (!dll.delayed)
        node.needs.libraries.push_back(name_key(dll.name));
  } catch (const Error&) {
    return {}; // whoever scans the file reports what is wrong with it
  }
  return node;
}

Links::Links(const Layout& layout, const Packages& packages) : base(layout.base) {
  for (const Package& package : packages)
    add_package(package);
  if (!system::kWindows)
    for (const std::string& name : preloaded())
      add_preload(name);
  std::deque<std::string> left;
  for (const auto& [path, node] : nodes)
    left.push_back(path);
  for (; !left.empty(); left.pop_front())
    for (const std::string& added : follow(left.front()))
      left.push_back(added);
}

void Links::add_preload(const std::string& name) {
  Needs own; // as this program is, so is Python
  own.machine = own_cpu() == kArm ? EM_AARCH64 : EM_X86_64;
  if (const std::string path = find_needed("", own, name); !path.empty())
    preloads.emplace(read_node(path).needs.soname, path);
}

void Links::add_package(const Package& package) {
  for (const Requirement& requirement : package.needs)
    if (!package.facts().serves)
      required.insert(requirement.name);
  for (const auto& [name, path] : package.libraries) {
    if (contains(path, "/stubs/")) // the toolkit has these to link against
      continue;
    by_name.emplace(name_key(name), path);
    if (nodes.count(path))
      continue;
    Node& node = nodes[path] = read_node(path);
    node.package = &package;
    if (!node.needs.soname.empty() && node.needs.soname != name)
      by_name.emplace(node.needs.soname, path);
  }
}

Strings Links::follow(const std::string& path) {
  Node& node = nodes.at(path);
  Strings added;
  for (const std::string& name : node.needs.libraries) {
    if (is_taken_for_granted(name))
      continue;
    const std::string found = find(path, name);
    if (found.empty() && node.is_native)
      node.missing.push_back(name);
    if (found.empty() || (node.is_dll && is_in_windows_folder(found)))
      continue;
    const std::string real = nodes.count(found) ? found : resolved(found).generic_string();
    node.found.push_back(real);
    if (nodes.count(real))
      continue;
    Node& outside = nodes[real] = read_node(real);
    outside.loader = path;
    for (const std::string& part : parts_of(found))
      outside.needs.libraries.push_back(part);
    added.push_back(real);
  }
  return added;
}

// CUDA 12 and 13 both have a libcusparse.so.12. A package's own copy comes first, and then one
// that is asked for.
std::string Links::in_environment(const Node& node, const std::string& name) const {
  const auto [first, last] = by_name.equal_range(name);
  const auto rank = [&](const auto& entry) {
    const Package* owner = nodes.at(entry.second).package;
    return std::pair(owner == node.package, required.count(canonical_name(owner->name)));
  };
  const auto best = std::max_element(
      first, last, [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  return best == last ? "" : best->second;
}

// A file inherits the search path of those that load it, up to Python itself.
std::string Links::on_system(const std::string& path, const std::string& name) const {
  for (std::string each = path; !each.empty(); each = nodes.at(each).loader) {
    const Node& node = nodes.at(each);
    std::string found = node.is_dll ? find_dll(each, node.needs.machine, name)
                                    : find_needed(each, node.needs, name);
    if (!found.empty())
      return found;
  }
  for (const char* folder : {"lib", "Library/bin"})
    if (!base.empty() && is_file(base / folder / name))
      return (base / folder / name).string();
  return {};
}

std::string Links::find(const std::string& path, const std::string& name) const {
  const Node& node = nodes.at(path);
  if (node.is_native && preloads.count(name))
    return preloads.at(name);
  // LD_LIBRARY_PATH can put another copy before the one that the file is made to find. A path out
  // of the environment is left from the machine that built it.
  const std::string own = node.is_native ? find_on_own_path(path, node.needs, name) : "";
  if (const auto found = nodes.find(own.empty() ? own : resolved(own).generic_string());
      found != nodes.end() && found->second.package)
    return on_system(path, name);
  const std::string inside = in_environment(node, name);
  return inside.empty() && node.is_native ? on_system(path, name) : inside;
}

Closure Links::closure(const Strings& paths) const {
  Closure all;
  for (std::deque<std::string> left(paths.begin(), paths.end()); !left.empty(); left.pop_front()) {
    if (!nodes.count(left.front()))
      continue;
    const Node& node = nodes.at(left.front());
    for (const std::string& name : node.missing)
      all.missing.push_back(Library::missing(name, left.front()));
    for (const std::string& found : node.found)
      if (all.paths.insert(found).second)
        left.push_back(found);
  }
  return all;
}

Strings Links::outside() const {
  Strings paths;
  for (const auto& [path, node] : nodes)
    if (!node.package)
      paths.push_back(path);
  return paths;
}

} // namespace cuda_arch
