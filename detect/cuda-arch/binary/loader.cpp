#include "binary/loader.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>
#include <mutex>
#include <set>

#include "base/hwcaps.hpp"
#include "base/system.hpp"
#include "binary/dlls.hpp"
#include "binary/elf.hpp"

namespace cuda_arch {
namespace {

namespace fs = std::filesystem;

bool is_driver(Text name) {
  return starts_with(name, "libcuda.so") || starts_with(name, "libnvidia-ml.so");
}

const LoaderCache& system_cache() {
  static const LoaderCache cache = [] {
    try {
      return read_loader_cache(Source::open("/etc/ld.so.cache").all());
    } catch (const Error&) {
      return LoaderCache(); // the loader too does without
    }
  }();
  return cache;
}

struct Object {
  std::string path;
  std::string origin;
  Needs needs;
  const Object* loader = nullptr;

  std::string processor() const { return needs.machine == EM_AARCH64 ? "aarch64" : "x86_64"; }

  // $LIB differs between distributions, so it gives several answers.
  Strings expand(Text text) const {
    const auto put = [](Text in, const std::string& token, const std::string& value) {
      return replace_all(replace_all(in, "${" + token + "}", value), "$" + token, value);
    };
    Strings all;
    for (const std::string& lib : Strings{"lib/" + processor() + "-linux-gnu", "lib64", "lib"})
      add_once(all, put(put(put(text, "LIB", lib), "PLATFORM", processor()), "ORIGIN", origin));
    return all;
  }

  // The subfolders of glibc-hwcaps that this machine's loader tries first, best first.
  Strings levels() const { return needs.machine == EM_X86_64 ? x86_64_hwcaps() : Strings(); }

  void add_places(Strings& paths, Text folders, const std::string& name) const {
    if (folders.empty())
      return;
    for (const Text folder : split(folders, ':')) {
      for (const std::string& expanded : expand(folder)) {
        for (const std::string& level : levels())
          paths.push_back((fs::path(expanded) / "glibc-hwcaps" / level / name).string());
        paths.push_back((fs::path(expanded) / name).string());
      }
    }
  }

  // In the order of ld.so(8).
  Strings places(const std::string& name) const {
    if (contains(name, "/"))
      return expand(name);
    Strings paths;
    const Object* program = this;
    for (const Object* each = this; each; each = each->loader) {
      if (!needs.runpath && !each->needs.runpath)
        each->add_places(paths, each->needs.rpath.value_or(""), name);
      program = each;
    }
    program->add_places(paths, replace_all(system::variable("LD_LIBRARY_PATH"), ";", ":"), name);
    add_places(paths, needs.runpath.value_or(""), name);
    for (const std::string& cached : cached_paths(system_cache(), name, levels()))
      paths.push_back(cached);
    add_places(paths, "/$LIB:/usr/$LIB", name);
    return paths;
  }

  // The loader passes over files for other processors, and stops at any other, sound or not.
  std::string find(const std::string& name) const {
    for (const std::string& place : places(name)) {
      try {
        const std::string head = Source::open(place).peek(0, 20);
        if (head.size() < 20 || !Elf::is_elf(head) ||
            (Elf::is_readable(head) && field<uint16_t>(head, 18) == needs.machine))
          return place;
      } catch (const Error&) {
        continue;
      }
    }
    return "";
  }

  // All that decides what `find` gives for a name.
  Strings search_key(const std::string& name) const {
    Strings key{name, std::to_string(needs.machine)};
    for (const Object* each = this; each; each = each->loader)
      key.insert(key.end(), {each->origin, each->needs.rpath.value_or(""),
                             each->needs.runpath ? "=" + *each->needs.runpath : ""});
    return key;
  }
};

// The files of a folder mostly need the same libraries from the same places, so each search is
// made once.
std::string find_once(const Object& object, const std::string& name) {
  static std::mutex searching;
  static std::map<Strings, std::string> known;
  const std::lock_guard lock(searching);
  std::string& found = known[object.search_key(name)];
  if (found.empty())
    found = object.find(name);
  return found;
}

// Whoever scans the file reports what is wrong with it. Many files need the same large libraries,
// so each is read once.
Needs needs_or_none(const std::string& path) {
  static std::mutex reading;
  static std::map<std::string, Needs> known;
  const std::lock_guard lock(reading);
  const auto [entry, is_new] = known.try_emplace(system::file_identity(path));
  try {
    if (is_new)
      entry->second = read_needs(Source::open(path));
  } catch (const Error&) {
    return {};
  }
  return entry->second;
}

} // namespace

Strings preloaded() {
  static const std::string from_file = [] {
    try {
      return Source::open("/etc/ld.so.preload").all();
    } catch (const Error&) {
      return std::string();
    }
  }();
  std::string text = system::variable("LD_PRELOAD");
  for (const Text line : split(from_file, '\n'))
    text.append(" ").append(before(line, "#"));
  text = replace_all(text, ":", " ");
  const std::vector<Text> names = words(text);
  return {names.begin(), names.end()};
}

Needs read_needs(const Source& file) {
  const Elf elf(file);
  Needs needs;
  needs.machine = elf.header.e_machine;
  needs.has_interpreter = elf.find(".interp") != nullptr;
  const Elf::Section* dynamic = elf.find(".dynamic");
  if (!dynamic)
    return needs;
  const std::string strings = elf.strings(*dynamic);
  for (const Elf64_Dyn& entry : elf.entries<Elf64_Dyn>(*dynamic)) {
    // Search paths can be far longer than the names that string_at is for.
    const auto text = [&] {
      return string_at(strings, entry.d_val).empty() ? "" : &strings[entry.d_val];
    };
    if (entry.d_tag == DT_NULL)
      break;
    if (entry.d_tag == DT_NEEDED)
      needs.libraries.emplace_back(string_at(strings, entry.d_val));
    else if (entry.d_tag == DT_SONAME)
      needs.soname = string_at(strings, entry.d_val);
    else if (entry.d_tag == DT_RPATH)
      needs.rpath = text();
    else if (entry.d_tag == DT_RUNPATH)
      needs.runpath = text();
  }
  return needs;
}

LoaderCache read_loader_cache(Text bytes) {
  constexpr uint64_t kHeader = 48;
  constexpr uint64_t kRecord = 24;
  // Before glibc 2.32 a table in an older format comes first.
  bytes.remove_prefix(std::min(bytes.find("glibc-ld.so.cache1.1"), bytes.size()));
  LoaderCache cache;
  const uint64_t end = kHeader + field<uint32_t>(bytes, 20) * kRecord;
  for (uint64_t at = kHeader; at < end; at += kRecord)
    cache.emplace(string_at(bytes, field<uint32_t>(bytes, at + 4)),
                  string_at(bytes, field<uint32_t>(bytes, at + 8)));
  return cache;
}

Strings cached_paths(const LoaderCache& cache, const std::string& name, Strings levels) {
  levels.emplace_back(); // that of a library outside glibc-hwcaps
  Strings paths;
  for (const std::string& level : levels)
    for (auto [entry, end] = cache.equal_range(name); entry != end; ++entry)
      if (before(after(entry->second, "/glibc-hwcaps/"), "/") == level)
        paths.push_back(entry->second);
  return paths;
}

std::vector<Library> shared_libraries(const std::string& path) {
  std::error_code ignored;
  const fs::path real = fs::canonical(path, ignored);
  const Needs needs = needs_or_none(path);
  // A program's $ORIGIN is where its file is; a library's, where the name that it is loaded by is.
  const bool is_program = needs.has_interpreter && needs.soname.empty();
  const fs::path origin = (is_program ? real : fs::absolute(path, ignored)).parent_path();
  std::deque<Object> loaded{{path, origin.string(), needs, nullptr}};
  std::set<std::string> names{loaded.front().needs.soname};
  std::set<fs::path> files{real};

  std::vector<Library> libraries;
  const auto load = [&](const Object& object, const Library& library) {
    if (is_driver(library.name) || !files.insert(fs::canonical(library.path, ignored)).second)
      return;
    libraries.push_back(library);
    loaded.push_back({library.path, fs::absolute(library.path).parent_path().string(),
                      needs_or_none(library.path), &object});
    names.insert({library.name, loaded.back().needs.soname});
  };
  if (needs.has_interpreter || !needs.libraries.empty())
    for (const std::string& name : preloaded())
      if (const std::string found = loaded.front().find(name); !found.empty())
        load(loaded.front(), {name, found, "LD_PRELOAD"});
  for (size_t i = 0; i < loaded.size(); ++i) {
    const Object& object = loaded[i];
    for (const std::string& name : object.needs.libraries) {
      if (!names.insert(name).second)
        continue;
      const Library library{name, find_once(object, name), object.path};
      library.path.empty() ? libraries.push_back(library) : load(object, library);
    }
  }
  return libraries;
}

std::string find_needed(const std::string& path, const Needs& needs, const std::string& name) {
  return Object{path, fs::path(path).parent_path().string(), needs, nullptr}.find(name);
}

std::string find_on_own_path(const std::string& path, const Needs& needs, const std::string& name) {
  const Object object{path, fs::path(path).parent_path().string(), needs, nullptr};
  Strings places;
  object.add_places(places, needs.runpath.value_or(needs.rpath.value_or("")), name);
  std::error_code ignored;
  for (const std::string& place : places)
    if (fs::exists(place, ignored))
      return place;
  return "";
}

bool is_system_library(Text name) {
  constexpr std::array<Text, 12> kRunTimes{"libc",       "libm",    "libdl",     "librt",
                                           "libpthread", "libutil", "libstdc++", "libc++",
                                           "libgcc_s",   "libgomp", "libatomic", "libcudart"};
  return is_driver(name) || is_system_dll(name) || starts_with(name, "ld-linux") ||
         std::find(kRunTimes.begin(), kRunTimes.end(), before(name, ".so")) != kRunTimes.end();
}

} // namespace cuda_arch
