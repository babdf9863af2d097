// This machine, as the module's probe sees it.
#pragma once

#include "gpu/gpu.hpp"

namespace cuda_arch {

struct Detected {
  Gpus gpus; // one for each card
  Gpus hidden;
  Driver driver;
  std::string problem; // why there are no GPUs
  bool broken = false;
  std::string fix; // if the problem has one of its own
};

Detected detect();

// What makes the machine look different to another process.
struct Viewpoint {
  std::string library;             // the driver's that it loaded, if that is known
  std::optional<std::string> mask; // its CUDA_VISIBLE_DEVICES
  int start_error = 0;             // that cuInit gave it
  bool tries_start = false;        // if that is not known: NVML lists GPUs where cuInit fails
};

Detected detect_from(const Viewpoint& viewpoint);

// Prints the machine file.
void print_detected();

// To be called first of all: on Windows the driver is asked by this program, started again.
void detect_if_child(const Strings& arguments);

} // namespace cuda_arch
