// The lines of the driver's log that we match. NVIDIA documents none of them, so they are all here.
#pragma once

#include <cstdlib>
#include <cstring>

namespace cuda_arch::listener {

// The CUDA version of the newest driver that was seen to write these lines on a GPU.
constexpr int kNewestSeen = 13000;

constexpr const char* kNoCodeLine = "No device code available for GPU ISA "; // 90
constexpr const char* kKernelLine = "Kernel (";   // _Z1kv) cannot be found in library
constexpr const char* kReturnLine = "Returning "; // 209 (CUDA_ERROR_...) from cuLibraryGetKernel
constexpr const char* kReturnCall = ") from ";

// The driver cuts a line at 255 characters, and a kernel's name with it.
constexpr size_t kLongestLine = 1024;

// What follows `start`, or null.
inline const char* past(const char* text, const char* start) {
  const size_t size = std::strlen(start);
  return std::strncmp(text, start, size) == 0 ? text + size : nullptr;
}

constexpr int kInvalidImage = 200;
constexpr int kNoImage = 209;
constexpr int kInvalidPtx = 218;
constexpr int kNoJitCompiler = 221;
constexpr int kPtxTooNew = 222;
constexpr int kJitDisabled = 223;
constexpr int kNotFound = 500; // as for separately compiled code, but also in sound runs

// Whether only code that does not load gives it.
inline bool is_load_error(int status) {
  return status == kInvalidImage || status == kNoImage || status == kInvalidPtx ||
         status == kNoJitCompiler || status == kPtxTooNew || status == kJitDisabled;
}

inline bool is_start(const char* call) {
  return std::strcmp(call, "cuInit") == 0;
}

// A call with which a program hands over code that the CUDA runtime knows nothing of.
inline bool takes_code(const char* call) {
  return past(call, "cuModuleLoad") || past(call, "cuLibraryLoad") || past(call, "cuLink");
}

inline bool wants_variable(const char* call) {
  return past(call, "cuLibraryGetGlobal") || past(call, "cuLibraryGetManaged");
}

// One whose error may be due to code that has just been refused.
inline bool needs_code(const char* call) {
  return takes_code(call) || past(call, "cuLibraryGet") || past(call, "cuKernelGet");
}

// cuBLASLt asks for the compiler's own functions as if they were kernels, and does without them.
inline bool is_internal(const char* kernel) {
  return kernel[0] == '$';
}

} // namespace cuda_arch::listener
