#include "build/objections.hpp"

#include "base/terminal.hpp"
#include "env/disk.hpp"
#include "gpu/table.hpp"
#include "report/advice.hpp"

namespace cuda_arch {
namespace {

bool is_about_driver(const Objection& objection) {
  return !starts_with(objection.reason, "gpu-");
}

// The same fault, as `check` would find it in what was built.
Problem as_problem(const Objection& objection, const Nvcc& nvcc) {
  Problem problem;
  problem.driver =
      std::max(shortfall(objection.gpu.driver, nvcc.version), first_driver(nvcc.version));
  problem.reason = Outcome::driver_too_old;
  if (objection.reason == name(Outcome::driver_too_new))
    problem.reason = Outcome::driver_too_new;
  if (objection.reason == name(Outcome::ptx_too_new)) {
    problem.reason = Outcome::ptx_too_new;
    problem.driver = nvcc.version;
  }
  return problem;
}

std::string what_is_wrong(const Objection& objection, const Nvcc& nvcc) {
  const Gpu& gpu = objection.gpu;
  const std::string toolkit = "CUDA " + nvcc.version.str();
  if (objection.reason == "gpu-too-old")
    return toolkit + " cannot build for " + gpu.str();
  if (objection.reason == "gpu-too-new")
    return toolkit + " does not know " + gpu.str() + ", which gets the code of an older GPU";
  if (!gpu.driver.cuda && facts(gpu.capability).tegra)
    return toolkit + " is newer than any JetPack for " + gpu.str() +
           ", and needs cuda-compat there";
  return toolkit + " does not suit the driver of " + gpu.str() + ": " +
         cause(as_problem(objection, nvcc), gpu);
}

// `home` is a word for a shell.
std::string export_toolkit(const std::string& home) {
  return "\n    export CUDA_HOME=" + home + " PATH=" + home + "/bin:\"$PATH\"" +
         "\n  If the build names its nvcc by a path, change that too.";
}

std::string use_toolkit(const Nvcc& nvcc) {
  const std::string home = fs::path(nvcc.path).parent_path().parent_path().string();
  return "use CUDA " + nvcc.version.str() +
         ", which is installed, and build afresh:" + export_toolkit(shell_word(home));
}

// The newest whose PTX the drivers compile too. Makefiles expect the folders of NVIDIA's
// installer, hence the links.
std::string install_toolkit(const Gpus& gpus) {
  Version best;
  for (const Version version : common_toolkits(gpus)) {
    const auto is_older = [&](const Gpu& gpu) {
      return gpu.driver.cuda && gpu.driver.cuda < version;
    };
    if (!best || std::none_of(gpus.begin(), gpus.end(), is_older))
      best = version;
  }
  if (best.major < 12) // the others need NVIDIA's installer
    return "install " + common_range(gpus) + ", and build afresh with it";
  const std::string home = "\"$HOME/cuda-" + best.str() + "\"";
  return "install CUDA " + best.str() + ", which needs no root, and build afresh:\n    " +
         "micromamba create -y -p " + home + " -c conda-forge cuda-version=" + best.str() +
         " cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static" + "\n    (cd " + home +
         " && ln -s targets/*/include . && ln -s targets/*/lib lib64)" + export_toolkit(home) +
         "\n  For PyTorch, cuBLAS and their like, add the package cuda-libraries-dev.";
}

} // namespace

std::string headline(const Objection& objection, const Nvcc& nvcc) {
  return (objection.is_error ? "" : "Warning: ") + what_is_wrong(objection, nvcc) + " [" +
         objection.reason + "]";
}

Strings ways_out(const Objection& objection, const Nvcc& nvcc, const Gpus& gpus,
                 const std::optional<Nvcc>& installed) {
  const Problem problem = as_problem(objection, nvcc);
  const std::string driver =
      is_about_driver(objection) ? driver_remedy(problem, objection.gpu) : "";
  if (problem.reason == Outcome::driver_too_new)
    return {driver};
  Strings ways;
  const std::vector<Gpus> builds = builds_for(gpus);
  if (installed)
    ways.push_back(use_toolkit(*installed));
  else if (builds.size() == 1)
    ways.push_back(install_toolkit(gpus));
  else
    for (const Gpus& build : builds) {
      std::string options;
      for (const Gpu& gpu : build)
        options += " --gpu " + dotted(gpu.capability);
      ways.resize(1, "as no one toolkit suits all the GPUs, build apart:");
      ways.back() +=
          (&build == builds.data() ? "" : ", and") + options + " with " + common_range(build);
    }
  if (!driver.empty())
    ways.push_back(driver);
  return ways;
}

} // namespace cuda_arch
