#include <cstdio>

#include "kernels.hpp"

int main() {
  int number = 21;
  const char* kernel = double_on_gpu(number);
  if (!kernel) {
    std::fputs("CUDA reported an error\n", stderr);
    return 1;
  }
  std::printf("the %s kernel gave %d\n", kernel, number);
}
