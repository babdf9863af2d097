#include "commands.hpp"

#include "machine/describe.hpp"
#include "report/report.hpp"
#include "report/terminal.hpp"
#include "verdict/gate.hpp"

namespace cuda_arch {
namespace {

Gpus declared_gpus(const Options& options, const Driver& driver) {
  Gpus gpus;
  for (const std::string& text : options.gpus) {
    const Gpus generation = gpus_of_generation(text, driver);
    for (const Gpu& gpu : generation.empty() ? Gpus{parse_gpu(text, driver)} : generation)
      add_gpu(gpus, gpu);
  }
  return with_machines(gpus, options.machines, driver);
}

Gpus detected_gpus(const Driver& driver) {
  const Detected machine = detect();
  if (!machine.fix.empty())
    throw Error("there is no usable GPU to check against: " + machine.problem + ". To fix: " +
                machine.fix + ". Or name a GPU, as in --gpu 8.6, or give --machine FILE");
  if (machine.gpus.empty())
    throw Error("there is no GPU to check against: " + machine.problem +
                ". Name one, as in --gpu 8.6, or give --machine FILE");
  Gpus gpus;
  for (const Gpu& gpu : machine.gpus)
    add_gpu(gpus, driver.given() ? make_gpu(gpu.name, gpu.capability, driver) : gpu);
  return gpus;
}

Driver declared_driver(const Options& options) {
  return options.driver ? Driver::parse(*options.driver) : Driver();
}

Detected declared_machine(const Options& options) {
  Detected machine;
  machine.gpus = declared_gpus(options, {});
  return machine;
}

Gpus wanted_gpus(const Options& options) {
  const Driver driver = declared_driver(options);
  const Gpus declared = declared_gpus(options, driver);
  return declared.empty() ? detected_gpus(driver) : declared;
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

bool has_news(const Survey& found) {
  return !found.files.empty() || found.errors.empty();
}

void print_errors(const Survey& found) {
  for (const Unreadable& error : found.errors)
    print_error(error.path + ": " + error.cause);
}

int report(const Options& options, const Survey& found, void (*print_text)(const Survey&)) {
  if (options.json)
    print_survey_json(found);
  else if (has_news(found))
    print_text(found);
  print_errors(found);
  return found.exit_code();
}

} // namespace

int run_detect(const Options& options) {
  if (options.machines.empty() && options.json)
    print_detected();
  else if (options.machines.empty())
    print_machine(detect());
  else if (options.json)
    print_machine_json(declared_gpus(options, {}));
  else
    print_machine(declared_machine(options));
  return 0;
}

int run_inspect(const Options& options) {
  return report(options, read_paths(options, {}, Follow::nothing), print_images);
}

int run_check(const Options& options) {
  return report(options, read_paths(options, wanted_gpus(options), Follow::libraries),
                print_verdicts);
}

int run_coverage(const Options& options) {
  const Driver driver = declared_driver(options);
  const Gpus required = declared_gpus(options, driver);
  const Gpus gpus = required.empty() ? all_gpus(driver) : required;
  const Coverage found = cover(read_paths(options, gpus, Follow::nothing), !required.empty());
  if (options.json)
    print_coverage_json(found);
  else if (has_news(found.survey))
    print_coverage(found);
  print_errors(found.survey);
  return found.exit_code();
}

int run_env(const Options& options) {
  const Layout layout = find_layout(options.prefix);
  const Environment found =
      judge_environment(layout, wanted_gpus(options), options.allow_partial, show_progress);
  clear_progress();
  if (options.json)
    print_environment_json(found);
  else
    print_environment(found);
  print_errors(found.survey);
  return found.exit_code();
}

} // namespace cuda_arch
