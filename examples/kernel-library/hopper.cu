#include "kernels.hpp"

static __global__ void hopper(int* number) {
  asm volatile("wgmma.fence.sync.aligned;"); // assembles for sm_90a alone
  if (threadIdx.x == 0)
    *number *= 2;
}

void launch_hopper(int* number) {
  hopper<<<1, 128>>>(number);
}
