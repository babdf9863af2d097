#include "env/command.hpp"

#include "env/report/report.hpp"
#include "report/text.hpp"

namespace cuda_arch {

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
