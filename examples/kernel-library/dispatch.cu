#include "kernels.hpp"

static const char* launch(int* number, const cudaDeviceProp& gpu) {
#ifdef HAVE_HOPPER
  if (gpu.major == 9 && gpu.minor == 0) { // an "a" target loads on exactly its capability
    launch_hopper(number);
    return "90a";
  }
#endif
  launch_generic(number);
  return "generic";
}

const char* double_on_gpu(int& number) {
  cudaDeviceProp gpu;
  int* on_device = nullptr;
  if (cudaGetDeviceProperties(&gpu, 0) || cudaMalloc(&on_device, sizeof number))
    return nullptr;
  cudaMemcpy(on_device, &number, sizeof number, cudaMemcpyHostToDevice);
  const char* name = launch(on_device, gpu);
  cudaMemcpy(&number, on_device, sizeof number, cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  return cudaGetLastError() == cudaSuccess ? name : nullptr;
}
