// Launches a kernel that reports which architecture it was compiled for.
#include <cstdio>

__global__ void report(int* architecture) {
#ifdef __CUDA_ARCH__
  *architecture = __CUDA_ARCH__ / 10;
#else
  *architecture = 0;
#endif
}

static bool ok(cudaError_t status) {
  if (status != cudaSuccess)
    std::fprintf(stderr, "CUDA error %d: %s\n", status, cudaGetErrorString(status));
  return status == cudaSuccess;
}

int main() {
  cudaDeviceProp gpu;
  int* on_device = nullptr;
  if (!ok(cudaGetDeviceProperties(&gpu, 0)) || !ok(cudaMalloc(&on_device, sizeof(int))))
    return 1;

  report<<<1, 1>>>(on_device);
  int architecture = 0;
  // Only cudaGetLastError tells of a kernel that could not be loaded.
  if (!ok(cudaGetLastError()) ||
      !ok(cudaMemcpy(&architecture, on_device, sizeof(int), cudaMemcpyDeviceToHost)))
    return 1;

  std::printf("%s (%d.%d) ran code for %d\n", gpu.name, gpu.major, gpu.minor, architecture);
  return ok(cudaFree(on_device)) ? 0 : 1;
}
