#include "binary/dlls.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>
#include <set>

#include "base/system.hpp"
#include "binary/host.hpp"

namespace cuda_arch {
namespace {

namespace fs = std::filesystem;

// Whoever scans the file reports what is wrong with it.
Imports imports_or_none(const std::string& path) {
  try {
    return pe_imports(Source::open(path));
  } catch (const Error&) {
    return {};
  }
}

// The standard order for a desktop program, whichever of its DLLs is asking.
std::vector<fs::path> search_folders(const fs::path& program) {
  const fs::path windows = fs::u8path(system::variable("SystemRoot"));
  std::vector<fs::path> folders{program.parent_path(), windows / "System32", windows, "."};
  const std::string path = system::variable("PATH");
  for (const Text folder : split(path, ';'))
    folders.push_back(fs::u8path(trim(folder, "\"")));
  return folders;
}

// The loader passes over files for other processors.
std::string find(const std::string& name, uint16_t machine, const std::vector<fs::path>& folders) {
  for (const fs::path& folder : folders) {
    const fs::path place = folder / fs::u8path(printable(name));
    std::error_code ignored;
    if (!fs::is_regular_file(place, ignored))
      continue;
    const uint16_t found = imports_or_none(place.u8string()).machine;
    if (found == machine || found == 0)
      return place.u8string();
  }
  return "";
}

// Names that Windows resolves by itself, and the driver.
bool is_passed_over(Text name, const std::string& found) {
  return starts_with(name, "api-ms-") || starts_with(name, "ext-ms-") ||
         (!found.empty() && (name == "nvcuda.dll" || name == "nvml.dll"));
}

} // namespace

std::string find_dll(const std::string& path, uint16_t machine, const std::string& name) {
  return find(name, machine, search_folders(fs::u8path(path)));
}

bool is_in_windows_folder(const std::string& path) {
  return starts_with(lower(path), lower(system::variable("SystemRoot")) + "\\");
}

std::vector<Library> imported_dlls(const std::string& path) {
  const fs::path program = fs::u8path(path);
  const std::vector<fs::path> folders = search_folders(program);
  std::set<std::string> names{lower(program.filename().u8string())};
  std::vector<Library> libraries;
  for (std::deque<std::string> pending{path}; !pending.empty(); pending.pop_front()) {
    const Imports imports = imports_or_none(pending.front());
    for (const Import& dll : imports.dlls) {
      const std::string name = lower(dll.name);
      if (names.count(name))
        continue;
      const std::string found = find(dll.name, imports.machine, folders);
      if (found.empty() && dll.delayed) // it may never be asked for
        continue;
      names.insert(name);
      if (is_passed_over(name, found))
        continue;
      libraries.push_back({dll.name, found, pending.front()});
      if (!found.empty() && !is_in_windows_folder(found)) // those import half of Windows
        pending.push_back(found);
    }
  }
  return libraries;
}

bool is_system_dll(Text name) {
  constexpr std::array<Text, 9> kStarts{"nvcuda.",  "nvml.",    "cudart64_", "vcruntime", "msvcp",
                                        "ucrtbase", "vcomp140", "libiomp5",  "python3"};
  const std::string small = lower(name);
  return ends_with(small, ".dll") && std::any_of(kStarts.begin(), kStarts.end(), [&](Text start) {
           return starts_with(small, start);
         });
}

} // namespace cuda_arch
