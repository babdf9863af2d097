// The readers of the dynamic section, of the loader's cache, and of a Windows file's imports.
#include "binary/host.hpp"
#include "binary/loader.hpp"

using namespace cuda_arch;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    if (starts_with({data, size}, "\177ELF"))
      read_needs(Source({data, size}));
    else if (starts_with({data, size}, "MZ"))
      pe_imports(Source({data, size}));
    else
      read_loader_cache({data, size});
  } catch (const Error&) {
    return 0; // a refusal is an answer
  }
  return 0;
}
