// The records that the processes under `cuda-arch build` leave for each other.
#include <cstdlib>

#include "build/records.hpp"

using namespace cuda_arch;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string text(data, size);
  read_called_nvcc(text);
  read_linked(text);
  const Journal journal = read_journal(text);
  for (const NvccCall& call : journal.calls)
    cmake_list(call.given);

  // Any path comes back as it was.
  NvccCall call;
  call.output = replace_all(text, Text("\0", 1), "");
  call.folders = {call.output, ""};
  const Journal again = read_journal(line_of(call) + line_of(call));
  if (again.is_damaged || again.calls.size() != 2 || again.calls[1].folders != call.folders)
    std::abort();
  return 0;
}
