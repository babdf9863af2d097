#include "verdict/vendor.hpp"

#include <algorithm>

namespace cuda_arch {

bool is_nvidias(Text path) {
  static const std::vector<Text> stems = words(
      "cublas cublaslt cublasmp cudadevrt cudensitymat cudnn cudss cufft cufftmp cufftw cufile "
      "cupti curand "
      "cusolver cusolvermg cusolvermp cusparse cusparselt custatevec cutensor cutensormg "
      "cutensornet nccl nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps "
      "nvblas nvcomp nvinfer nvjpeg nvjpeg2k nvshmem nvtiff");
  // The parts that follow a stem, so that libcublas_helpers.so is somebody else's.
  static const std::vector<Text> parts =
      words("static adv cnn ops graph heuristic plugin lean dispatch host device "
            "lapack metis infer train nocallback vc ext");
  const std::string name = lower(trim(path.substr(path.find_last_of("/\\(") + 1), ")"));
  const bool is_unix = starts_with(name, "lib") &&
                       (ends_with(name, ".a") || ends_with(name, ".so") || contains(name, ".so."));
  if (!is_unix && !ends_with(name, ".dll") && !ends_with(name, ".lib"))
    return false;
  Text rest = before(Text(name).substr(is_unix ? 3 : 0), ".");
  if (!trim(after(rest, "-"), "0123456789abcdef").empty()) // a wheel's copy has a hash there
    return false;
  rest = before(before(rest, "-"), "64_"); // cublas64_12.dll
  const std::vector<Text> all = split(rest, '_');
  if (all.empty() || !std::count(stems.begin(), stems.end(), all.front()))
    return false;
  // Each release of cuDNN and TensorRT has new names after these.
  if (all.size() > 1 && is_one_of(all[1], {"engines", "builder"}))
    return true;
  return std::all_of(all.begin() + 1, all.end(), [](Text part) {
    return trim(part, "v0123456789").empty() || std::count(parts.begin(), parts.end(), part);
  });
}

bool is_nvidias_kernel(Text name) {
  for (const Text space : {"_ZN6cublas", "_ZN5cudnn", "_ZN8cusparse"})
    if (starts_with(name, space))
      return true;
  return contains(name, "cutensor_internal") || contains(name, "__curandStateShared") ||
         (starts_with(name, "sm") && contains(name, "_xmma_"));
}

bool is_profilers_kernel(Text name) {
  return starts_with(name, "tools_");
}

} // namespace cuda_arch
