#include "build/command.hpp"

namespace cuda_arch {

int run_build(const Options& /*options*/) {
  throw Error(
      "`cuda-arch build` needs Linux or WSL, as Windows cannot preload a library into nvcc. "
      "For a CMake project, configure with -G Ninja -DCUDA_ARCH_FORCE=ON and "
      "-DCMAKE_PROJECT_TOP_LEVEL_INCLUDES= the path that `cuda-arch module` prints. For a "
      "PyTorch extension, set TORCH_CUDA_ARCH_LIST to the capability that `cuda-arch "
      "detect` shows. Then judge the result with `cuda-arch check`");
}

std::optional<int> run_in_place_of_nvcc(const Strings& /*arguments*/) {
  return std::nullopt;
}

} // namespace cuda_arch
