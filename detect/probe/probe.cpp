// Prints this machine's GPUs and driver as a machine file (docs/clusters.md).
// Finding no GPU is an answer, so it exits 0 unless it could not write.
#include "detect.hpp"
#include "print.hpp"

int main() {
  static cuda_arch::probe::Machine machine;
  cuda_arch::probe::detect(machine);
  cuda_arch::probe::print(machine);
  return fflush(stdout) == 0 ? 0 : 1;
}
