// The CUDA compilers that packages run, and their versions. None of them is started.
#pragma once

#include "base/source.hpp"
#include "env/inventory.hpp"

namespace cuda_arch {

struct Compiler {
  std::string name; // NVRTC, ptxas or nvcc
  Version version;
  std::string place; // a package, or the path of nvcc
};

// Its copies of NVRTC and ptxas.
std::vector<Compiler> bundled_compilers(const Package& package);

// The one that PyTorch would build an extension with.
std::optional<Compiler> extension_compiler(const fs::path& prefix);

// The version in the name of one of NVRTC's files, if it is one and has it.
Version nvrtc_version(Text name);

// What one of the toolkit's programs would print for --version.
Version release_in(const Source& program);

} // namespace cuda_arch
