// What the hook and the program agree on.
#pragma once

namespace cuda_arch::hook {

// Its value is a link to the program, in the folder of the run.
constexpr const char* kVariable = "_CUDA_ARCH_BUILD";

// The hook appends to the file of that name with this ending, for each linker that it finds itself
// in: the working folder and the output, each followed by a NUL.
constexpr const char* kLinkedEnding = ".linked";

// The hook starts the program with one of these, the file that was started, and all of its argv.
constexpr const char* kAsNvcc = "--in-place-of-nvcc";   // or of a cache that goes by that name
constexpr const char* kAsCache = "--in-place-of-cache"; // whose first operand is nvcc

} // namespace cuda_arch::hook
