#include "build/environment.hpp"

#include <array>

#include "base/system.hpp"
#include "build/hook/protocol.hpp"
#include "build/preload.hpp"
#include "build/toolkits.hpp"
#include "build/words.hpp"
#include "child/child.hpp"
#include "env/disk.hpp"

namespace cuda_arch {
namespace {

// Without these, the packages download a wheel for their own list, and compile nothing.
constexpr std::array kForceBuild{"CAUSAL_CONV1D_FORCE_BUILD", "FLASH_ATTENTION_FORCE_BUILD",
                                 "MAMBA_FORCE_BUILD"};

fs::path pips_cache() {
  if (const std::string chosen = system::variable("PIP_CACHE_DIR"); !chosen.empty())
    return resolved(chosen);
  const std::string cache = system::variable("XDG_CACHE_HOME");
  return resolved(cache.empty() ? system::variable("HOME") + "/.cache" : cache) / "pip";
}

// pip keeps the wheels that it builds, whatever they were built for. This cache has none and keeps
// none, but shares the downloads of the real one.
std::string cache_without_wheels(const SharedFolder& shared) {
  const fs::path real = pips_cache();
  const fs::path ours = fs::path(shared.path()) / "pip";
  std::error_code ignored; // pip then downloads again
  fs::create_directory(ours, ignored);
  for (const char* downloads : {"http", "http-v2"})
    if (is_folder(real / downloads))
      fs::create_directory_symlink(real / downloads, ours / downloads, ignored);
  return ours.string();
}

// A ccache that the hook is in hashes the true flags. One that is linked statically, or runs a
// script that runs nvcc, sees the project's; so its entries are kept apart from all others.
std::string ccache_namespace(const Request& request) {
  std::set<int> capabilities;
  for (const Gpu& gpu : request.gpus)
    capabilities.insert(gpu.capability);
  std::string label = system::variable("CCACHE_NAMESPACE") + "cuda-arch";
  for (const int capability : capabilities)
    label += "-" + std::to_string(capability);
  return label + (request.warns ? "-warn" : "");
}

bool may_run_sccache(Strings words) {
  for (const char* launcher : {"CMAKE_CUDA_COMPILER_LAUNCHER", "PYTORCH_NVCC", "RUSTC_WRAPPER"})
    words.push_back(system::variable(launcher));
  return has_word(words, {"*sccache"}) || !find_program("sccache").empty();
}

} // namespace

bool check_only_warns() {
  const std::string given = system::variable("CUDA_ARCH_CHECK");
  const std::string value = lower(trim(given));
  if (!is_one_of(value, {"", "error", "warn"}))
    throw Error("CUDA_ARCH_CHECK is \"" + given + "\", but must be error or warn");
  return value == "warn";
}

Variables build_variables(const Strings& command, const Request& request,
                          const SharedFolder& shared) {
  if (runs_pip(command) && has_word(command, {"--cache*", "--isolated"}) &&
      !has_word(command, {"--no-cache*"}))
    throw Error("with --cache-dir or --isolated, pip would mix up wheels that were built for "
                "different GPUs. "
                "Add --no-cache-dir at the end; or leave that option out, and set PIP_CACHE_DIR");
  Variables variables{
      {"LD_PRELOAD", with_hook(system::variable("LD_PRELOAD"))},
      {hook::kVariable, shared.tool_link()},
      {"TORCH_CUDA_ARCH_LIST", torch_list(request.gpus, system::variable("TORCH_CUDA_ARCH_LIST"))},
      {"CCACHE_NAMESPACE", ccache_namespace(request)},
      {"PIP_CACHE_DIR", cache_without_wheels(shared)},
      {"UV_NO_CACHE", "1"}, // its built wheels and its downloads share one store
  };
  if (may_run_sccache(command))
    variables["NVCC_APPEND_FLAGS"] =
        system::variable("NVCC_APPEND_FLAGS") + std::string(kPastSccache);
  for (const char* variable : kForceBuild)
    if (system::variable(variable).empty())
      variables[variable] = "TRUE";
  return variables;
}

} // namespace cuda_arch
