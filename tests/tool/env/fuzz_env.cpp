// The readers of what installers and packages record, and the patterns of --exclude.
#include "base/glob.hpp"
#include "env/environment.hpp"
#include "env/metadata.hpp"

using namespace cuda_arch;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const Text text(data, size);
  known(read_metadata(text).name);
  for (const Recorded& file : read_record(text)) {
    sort_of(file.path);
    nvrtc_version(file.path);
    provider_of(file.path, 12);
  }
  read_added_sites(text);
  read_cuda_version(text);
  read_mentions(text, "torch");
  release_in(Source(std::string(text)));
  read_editable_folder(text);
  read_setting(text, "home");
  matches(before(text, "\n").substr(0, 256), after(text, "\n").substr(0, 4096));
  try {
    read_conda_meta(text);
  } catch (const Error&) {
    return 0; // a refusal is an answer
  }
  return 0;
}
