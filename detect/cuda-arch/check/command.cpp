#include "check/command.hpp"

#include "check/report.hpp"
#include "report/text.hpp"

namespace cuda_arch {
namespace {

int report(const Options& options, const Survey& found, void (*print_text)(const Survey&)) {
  if (options.json)
    print_survey_json(found);
  else if (has_news(found))
    print_text(found);
  print_errors(found);
  return found.exit_code();
}

} // namespace

int run_inspect(const Options& options) {
  return report(options, read_paths(options, Gpus(), Follow::nothing), print_images);
}

int run_check(const Options& options) {
  return report(options, read_paths(options, wanted_gpus(options), Follow::libraries),
                print_verdicts);
}

} // namespace cuda_arch
