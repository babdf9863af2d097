#include "coverage/command.hpp"

#include "coverage/report.hpp"
#include "gpu/generations.hpp"
#include "report/text.hpp"

namespace cuda_arch {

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

} // namespace cuda_arch
