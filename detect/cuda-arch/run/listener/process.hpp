// Looking at a process: the listener at its own, and the program at those that it watches.
// process_linux.cpp and process_windows.cpp are compiled into both, so they use only the C library.
#pragma once

#include <cstdint>

namespace cuda_arch::listener {

constexpr uint64_t kSelf = 0;

// When it started, which tells it from others that have had its id. 0 if there is none.
uint64_t birth_of(uint64_t process);

// Changes when the file does. 0 if there is none.
uint64_t stamp_of(const char* path);

struct Mapping {
  uint64_t start;
  uint64_t end;
  uint64_t stamp;
  const char* path; // absolute, in UTF-8
};

// The program and its libraries, where they can be executed.
void each_mapping(uint64_t process, void (*visit)(const Mapping&, void* data), void* data);

// Whether it has a GPU's device mapped, which shows that CUDA has started. Windows does not tell.
bool has_gpu_open(uint64_t process);

// Ends it at once. Returns whether it did.
bool terminate(uint64_t process);

} // namespace cuda_arch::listener
