// Runs in front of nvcc and its launchers under CUDA_ARCH_FORCE, and rewrites the architecture
// flags. Its arguments are the whole command, which also carries the list.
#include "lowered.hpp"

using namespace cuda_arch::force;

namespace {

// Copies are named for their text, so parallel compiles can share them and none needs removing.
struct FilesOnDisk : Files {
  std::string folder;

  std::string read(const std::string& path) override { return read_file(path); }

  std::string store(const std::string& text) override {
    unsigned long long hash = 0xcbf29ce484222325; // FNV-1a
    for (const char letter : text)
      hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    const std::string path = folder + "options-" + std::to_string(hash);
    const std::string draft = path + "." + std::to_string(process_id());
    if (!write_file(draft, text) || !replace_file(draft, path))
      fail("Cannot write " + path, "make room in the build folder, and let this user write there");
    return path;
  }
};

} // namespace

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
    return LoweredCompile(given, rewritten, files, scratch).run();
  }
  export_flags(rewritten.command);
  become(rewritten.command.words);
}
