#include "build/toolkits.hpp"

#include <fcntl.h>
#include <glob.h>

#include "../force/system.hpp"
#include "base/system.hpp"
#include "env/disk.hpp"
#include "env/metadata.hpp"
#include "gpu/table.hpp"

namespace cuda_arch {
namespace {

// Its standard output. The other streams are the build's, so it gets none of them.
std::string answer_of(const std::string& program, const Strings& command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    return "";
  const pid_t child = fork();
  if (child == 0) {
    const int output = fcntl(ends[1], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const int nowhere = open("/dev/null", O_RDWR);
    if (output < 0 || nowhere < 0)
      _exit(1);
    dup2(nowhere, STDIN_FILENO);
    dup2(nowhere, STDERR_FILENO);
    dup2(output, STDOUT_FILENO);
    unsetenv("NVCC_PREPEND_FLAGS");
    unsetenv("NVCC_APPEND_FLAGS");
    force::become(command, program);
  }
  close(ends[1]);
  std::string text;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = read(ends[0], buffer.data(), buffer.size())) > 0;)
    text.append(buffer.data(), static_cast<size_t>(count));
  close(ends[0]);
  if (child > 0)
    waitpid(child, nullptr, 0);
  return text;
}

Strings matching_paths(const std::string& pattern) {
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  Strings paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

Strings installed_nvccs() {
  Strings patterns;
  const std::string path = system::variable("PATH");
  for (const Text folder : split(path, ':'))
    patterns.push_back(std::string(folder) + "/nvcc");
  const std::string wheel = "/lib/python*/site-packages/nvidia/cu*";
  const std::vector<std::pair<const char*, std::string>> homes{{"CUDA_HOME", ""},
                                                               {"CUDA_PATH", ""},
                                                               {"CONDA_PREFIX", ""},
                                                               {"CONDA_PREFIX", wheel},
                                                               {"VIRTUAL_ENV", wheel},
                                                               {"HOME", "/cuda-*"},
                                                               {"HOME", "/cuda-*/nvidia/cu*"}};
  for (const auto& [variable, below] : homes)
    if (const std::string home = system::variable(variable); !home.empty())
      patterns.push_back(home + below + "/bin/nvcc");
  for (const char* home :
       {"/usr/local/cuda*", "/opt/cuda*", "/opt/nvidia/hpc_sdk/Linux_*/*/cuda/*"})
    patterns.push_back(std::string(home) + "/bin/nvcc");
  Strings files;
  for (const std::string& pattern : patterns)
    for (const std::string& file : matching_paths(pattern))
      add_once(files, file);
  return files;
}

} // namespace

Nvcc ask_nvcc(const std::string& program, const std::string& name) {
  const std::string banner = answer_of(program, {name, "--version"});
  Nvcc nvcc = Nvcc::from_table(Version::parse(before(after(banner, "tools, release "), ",")));
  nvcc.path = file_name(program) == file_name(name) ? program : name;
  if (nvcc.version && !toolkits().count(nvcc.version)) {
    std::set<int> listed;
    const std::string listing = answer_of(program, {name, "--list-gpu-code"});
    for (const Text line : lines(listing))
      if (const std::optional<int> number = to_number(after(line, "sm_")))
        listed.insert(*number);
    if (!listed.empty())
      nvcc.architectures = listed;
  }
  return nvcc;
}

std::optional<Nvcc> suitable_installed_nvcc(const Gpus& gpus) {
  std::optional<Nvcc> best;
  for (const std::string& file : installed_nvccs()) {
    const Nvcc nvcc = ask_nvcc(file, file);
    if (nvcc.version && (!best || nvcc.version > best->version) &&
        choose(gpus, nvcc, /*warns=*/false).objections.empty())
      best = nvcc;
  }
  return best;
}

} // namespace cuda_arch
