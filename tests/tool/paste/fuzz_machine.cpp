// The readers of machine files and of pasted output, and the advice on what they read. A text
// that starts with "=" is also read as a typed name and driver, and one with "target" as
// a plan of cuda_arch_verify.
#include "paste/machine.hpp"
#include "report/advice.hpp"
#include "verify/plan.hpp"

using namespace cuda_arch;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    if (size > 0 && data[0] == '=')
      parse_gpu({data + 1, size - 1}, Driver::read({data + 1, size - 1}));
    if (starts_with({data, size}, "target"))
      read_verify_plan({data, size});
    for (const Gpu& gpu : read_machine({data, size}, {}, {make_gpu("", 86, {})}))
      printable(gpu.str() + toolkit_range(gpu));
  } catch (const Error&) {
    return 0; // a refusal is an answer
  }
  return 0;
}
