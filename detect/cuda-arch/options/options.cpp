#include "options/options.hpp"

#include "base/terminal.hpp"
#include "gpu/detect.hpp"
#include "gpu/generations.hpp"
#include "paste/machine.hpp"
#include "verdict/gate.hpp"

namespace cuda_arch {
namespace {

Gpus detected_gpus(const Driver& driver, const std::string& purpose) {
  const Detected machine = detect();
  if (!machine.fix.empty())
    throw Error("there is no usable GPU " + purpose + ": " + machine.problem + ". To fix: " +
                machine.fix + ". Or name a GPU, as in --gpu 8.6, or give --machine FILE");
  if (machine.gpus.empty())
    throw Error("there is no GPU " + purpose + ": " + machine.problem +
                ". Name one, as in --gpu 8.6, or give --machine FILE");
  Gpus gpus;
  for (const Gpu& gpu : machine.gpus)
    add_gpu(gpus, driver.given() ? make_gpu(gpu.name, gpu.capability, driver) : gpu);
  return gpus;
}

} // namespace

Gpus declared_gpus(const Options& options, const Driver& driver) {
  Gpus gpus;
  for (const std::string& text : options.gpus) {
    const Gpus generation = gpus_of_generation(text, driver);
    for (const Gpu& gpu : generation.empty() ? Gpus{parse_gpu(text, driver)} : generation)
      add_gpu(gpus, gpu);
  }
  return with_machines(gpus, options.machines, driver);
}

Driver declared_driver(const Options& options) {
  return options.driver ? Driver::parse(*options.driver) : Driver();
}

Gpus wanted_gpus(const Options& options, const std::string& purpose) {
  const Driver driver = declared_driver(options);
  const Gpus declared = declared_gpus(options, driver);
  return declared.empty() ? detected_gpus(driver, purpose) : declared;
}

Survey read_paths(const Options& options, const Gpus& gpus, Follow follow) {
  const Skip skip = [&](const std::string& path) {
    return is_excluded(path, options.paths, options.excludes);
  };
  Survey found = survey(options.paths, gpus, follow, show_progress, skip);
  clear_progress();
  found.strict = options.strict;
  found.allow_partial = options.allow_partial;
  exclude(found, options.paths, options.excludes);
  if (options.require_code)
    require_code(found, options.paths);
  return found;
}

} // namespace cuda_arch
