#include "module/command.hpp"

#include "base/system.hpp"
#include "env/disk.hpp"

namespace cuda_arch {
namespace {

// The folders that may hold cmake/CudaArchSelect.cmake, for a program in `programs`.
std::vector<fs::path> module_homes(const fs::path& programs) {
  const fs::path prefix = programs.parent_path();
  std::vector<fs::path> packages{
      prefix / "Lib" / "site-packages", // an environment on Windows
      prefix / "site-packages",         // pip install --user on Windows
      prefix,                           // pip install --target
      prefix.parent_path(),             // an unzipped wheel
  };
  for (const char* libraries : {"lib", "lib64"})
    for (const fs::path& python : children(prefix / libraries))
      if (starts_with(file_name(python), "py"))
        packages.insert(packages.end(), {python / "site-packages", python / "dist-packages"});

  std::vector<fs::path> homes{prefix / "share" / "CudaArchSelect"};
  for (const fs::path& folder : packages)
    homes.push_back(folder / "cuda_arch");
  // A build leaves this note beside the program, so that the program itself holds no path.
  if (const std::string sources = text_of(programs / "cuda-arch-sources.txt"); !sources.empty())
    homes.emplace_back(sources);
  return homes;
}

} // namespace

int run_module(const char* version) {
  const fs::path program = resolved(system::program_path());
  for (const fs::path& home : module_homes(program.parent_path())) {
    const fs::path module = home / "cmake" / "CudaArchSelect.cmake";
    // One prefix can serve several Pythons, each with another release.
    if (is_file(module) && trim(text_of(home / "cmake/CudaArchSelect/VERSION")) == version) {
      std::puts(module.generic_string().c_str()); // unchanged, since it is for a command line
      return 0;
    }
  }
  throw Error("the CMake module " + std::string(version) + " is not installed with " +
              program.string() + ". It is cmake/CudaArchSelect.cmake in the repository, and " +
              "cuda_arch/cmake/CudaArchSelect.cmake in the wheel. To get both together, run " +
              "scripts/install in the repository, or: pip install cuda_arch-" + version +
              "-<system>.whl");
}

} // namespace cuda_arch
