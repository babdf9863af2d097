#include "kernels.hpp"

static __global__ void generic(int* number) {
  *number *= 2;
}

void launch_generic(int* number) {
  generic<<<1, 1>>>(number);
}
