// What the probe finds out. Plain C++98 with C headers, so that any compiler builds it at once.
#ifndef CUDA_ARCH_PROBE_MACHINE_HPP
#define CUDA_ARCH_PROBE_MACHINE_HPP

#include <stdlib.h>
#include <string.h>

namespace cuda_arch {
namespace probe {

enum { kMaxGpus = 256, kShortText = 256, kLongText = 4096 };

enum Status { kOk, kNoDriver, kStub, kNoDevice, kHidden, kBroken };

// A problem that has a fix of its own. Programs branch on this, never on the problem's words.
enum Cause {
  kNoCause,
  kFabric,
  kCompatUnsupported,
  kCompatLibrary,
  kNotLoaded,
  kNoPermission,
  kBlocked,
  kWslShadowed
};

// As a machine file and the module's advice.json call it.
inline const char* name_of(Cause cause) {
  static const char* const names[] = {"",
                                      "fabric",
                                      "compat-unsupported",
                                      "compat-library",
                                      "not-loaded",
                                      "no-permission",
                                      "blocked",
                                      "wsl-shadowed"};
  return names[cause];
}

struct Gpu {
  char name[kShortText];
  int cc_major;
  int cc_minor;
};

struct GpuList {
  int count;
  Gpu at[kMaxGpus];
};

struct Machine {
  Status status;
  Cause cause;
  char problem[kLongText]; // why there are no GPUs, for people
  int cuda;                // the driver's CUDA version, 1000 * major + 10 * minor; 0 if unknown
  char version[kShortText];
  char library[kLongText];
  GpuList gpus;
  GpuList hidden;
};

// Appends as much as fits.
template <size_t Size>
void append(char (&to)[Size], const char* text) {
  size_t end = strlen(to);
  while (*text && end + 1 < Size)
    to[end++] = *text++;
  to[end] = '\0';
}

template <size_t Size>
void append_number(char (&to)[Size], unsigned number) {
  if (number >= 10)
    append_number(to, number / 10);
  const char digit[] = {static_cast<char>('0' + number % 10), '\0'};
  append(to, digit);
}

inline void fail(Machine& machine, Status status, const char* problem, Cause cause = kNoCause) {
  machine.status = status;
  machine.cause = cause;
  machine.gpus.count = 0;
  machine.problem[0] = '\0';
  append(machine.problem, problem);
}

inline bool plausible(const Gpu& gpu) {
  return gpu.cc_major >= 1 && gpu.cc_major <= 99 && gpu.cc_minor >= 0 && gpu.cc_minor <= 9;
}

} // namespace probe
} // namespace cuda_arch

#endif
