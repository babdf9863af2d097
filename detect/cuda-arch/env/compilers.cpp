#include "env/compilers.hpp"

#include "base/glob.hpp"
#include "base/system.hpp"

namespace cuda_arch {
namespace {

// Debian's nvcc is a script, and has the toolkit's headers in /usr/include.
Version header_release(const fs::path& nvcc) {
  const std::string header = text_of(nvcc.parent_path().parent_path() / "include" / "cuda.h");
  const Text line = before(after(header, "#define CUDA_VERSION "), "\n");
  const int number = to_number(trim(line)).value_or(0);
  return {number / 1000, number % 1000 / 10};
}

// No note is worth an error.
Version release_of(const fs::path& program) {
  try {
    const Version own = release_in(Source::open(program.string()));
    return own || program.stem() != "nvcc" ? own : header_release(program);
  } catch (const Error&) {
    return {};
  }
}

std::vector<fs::path> nvcc_folders(const fs::path& prefix) {
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"})
    if (const std::string home = system::variable(name); !home.empty())
      return {fs::path(home) / "bin"};
  std::vector<fs::path> folders;
  if (!is_active(prefix)) // activating it would put this first
    folders.push_back(prefix / "bin");
  const std::string path = system::variable("PATH");
  for (const Text folder : split(path, system::kWindows ? ';' : ':'))
    folders.emplace_back(folder);
  folders.emplace_back("/usr/local/cuda/bin");
  return folders;
}

} // namespace

Version nvrtc_version(Text name) {
  if (starts_with(name, "libnvrtc")) { // libnvrtc.so.11.2 is the name of 11.2 to 11.8
    const Text number = after(name, ".so.");
    return number == "11.2" && !contains(name, "builtins") ? Version() : Version::parse(number);
  }
  if (!starts_with(name, "nvrtc-builtins"))
    return {};
  const int number = to_number(before(after(name, "64_"), ".")).value_or(0);
  return {number / 10, number % 10};
}

// The text lies in the last third of some 30 MB, so the search goes backwards.
Version release_in(const Source& program) {
  constexpr Text kMark = "Cuda compilation tools, release ";
  constexpr uint64_t kStep = 1 << 18;
  constexpr size_t kLongest = 8; // of a version
  for (uint64_t end = program.size(); end > 0; end -= std::min(end, kStep)) {
    const std::string bytes =
        program.peek(end - std::min(end, kStep), kStep + kMark.size() + kLongest);
    for (Text rest = after(bytes, kMark); !rest.empty(); rest = after(rest, kMark))
      if (const Text number = rest.substr(0, kLongest); contains(number, ","))
        if (const Version version = Version::parse(before(number, ",")))
          return version;
  }
  return {};
}

std::vector<Compiler> bundled_compilers(const Package& package) {
  std::vector<Compiler> compilers;
  std::set<Version> versions;
  bool has_library = false;
  for (const std::string& path : package.files) {
    const std::string name = file_name(path);
    has_library = has_library || matches_any({"libnvrtc.so.*", "nvrtc64_*.dll"}, name);
    if (const Version version = nvrtc_version(name))
      versions.insert(version);
    if (const Version version = starts_with(name, "ptxas") ? release_of(path) : Version())
      compilers.push_back({"ptxas", version, package.str()});
  }
  const Version own = Version::parse(package.version);
  if (versions.empty() && has_library && own &&
      contains(canonical_name(package.name), "cuda-nvrtc"))
    versions.insert(own);
  for (const Version version : versions)
    compilers.push_back({"NVRTC", version, package.str()});
  return compilers;
}

std::optional<Compiler> extension_compiler(const fs::path& prefix) {
  for (const fs::path& folder : nvcc_folders(prefix)) {
    const fs::path nvcc = folder / (system::kWindows ? "nvcc.exe" : "nvcc");
    if (!is_file(nvcc))
      continue;
    const Version version = release_of(nvcc);
    return version ? std::optional(Compiler{"nvcc", version, nvcc.string()}) : std::nullopt;
  }
  return std::nullopt;
}

} // namespace cuda_arch
