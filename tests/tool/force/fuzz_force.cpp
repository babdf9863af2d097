// The wrapper's readers. The input's lines are two variables, an options file, and the arguments;
// the whole of it is also read as PTX.
#include "../../../detect/force/kernels.hpp"
#include "../../../detect/force/rewrite.hpp"

#include <cstdlib>

using namespace cuda_arch::force;

namespace {

struct OneFile : Files {
  std::string text;

  std::string read(const std::string& path) override { return path == "file" ? text : ""; }
  std::string store(const std::string& /*text*/) override { return "copy"; }
};

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  for (const std::string& name : Ptx({data, size}).kernels(false))
    lasting_name(name);

  const Words lines = split({data, size < 1024 ? size : 1024}, "\n");
  if (lines.size() < 3)
    return 0;
  OneFile files;
  files.text = lines[2];
  const std::string plan = "-D_CUDA_ARCH_LIST=86-real+103-real+103-virtual+103:100f ";
  const Command given{{lines.begin() + 3, lines.end()}, plan + lines[0], lines[1]};
  const Command got = rewrite(given, files).command;
  ptx_command(given, {90, 0, false}, "folder", files);

  // A source file is never dropped, unless it is an architecture flag's value.
  for (size_t at = 0; at < given.words.size(); ++at) {
    const bool is_source = at == 0 || !starts_with(given.words[at - 1], "-");
    if (given.words[at] == "k.cu" && is_source && !has(got.words, given.words[at]))
      abort();
  }
  return 0;
}
