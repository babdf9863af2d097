// Runs in front of nvcc and its launchers under CUDA_ARCH_FORCE, and rewrites the architecture
// flags. Its arguments are the whole command, which also carries the list.
#include "disk.hpp"
#include "lowered.hpp"

using namespace cuda_arch::force;

int main(int count, char** values) {
  const std::string self = own_path(values[0]);
  FilesOnDisk files;
  files.folder = self.substr(0, self.rfind('/') + 1);
  const Command given{arguments(count, values), variable("NVCC_PREPEND_FLAGS"),
                      variable("NVCC_APPEND_FLAGS")};
  const Rewritten rewritten = rewrite(given, files);
  if (rewritten.command.words.empty())
    fail("There is no command for " + self, "run CMake again");
  if (!rewritten.lowering.to.empty()) {
    const std::string scratch = files.folder + "compile-" + std::to_string(process_id());
    const Caller caller{"CudaArchSelect", "configure with\n      -DCUDA_ARCH_CHECK=warn", ""};
    return LoweredCompile(given, rewritten, files, scratch, caller).run();
  }
  export_flags(rewritten.command);
  become(rewritten.command.words);
}
