// The readers of machine files and of pasted output, and the advice on what they read.
#include "machine/describe.hpp"
#include "report/advice.hpp"

using namespace cuda_arch;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    for (const Gpu& gpu : read_machine({data, size}, {}))
      printable(gpu.str() + toolkit_range(gpu));
  } catch (const Error&) {
    return 0; // a refusal is an answer
  }
  return 0;
}
