#include <unistd.h>

#include "base/terminal.hpp"
#include "build/command.hpp"
#include "build/environment.hpp"
#include "build/summary.hpp"
#include "build/toolkits.hpp"
#include "build/words.hpp"
#include "child/places.hpp"
#include "env/disk.hpp"

namespace cuda_arch {
namespace {

std::vector<ToolkitChoice> choices_in(const Journal& journal, const Request& request) {
  std::vector<ToolkitChoice> choices;
  std::set<Version> seen;
  for (const NvccCall& call : journal.calls)
    if (const Nvcc& nvcc = call.called.nvcc; nvcc.version && seen.insert(nvcc.version).second)
      choices.push_back({nvcc, choose(request.gpus, nvcc, request.warns)});
  return choices;
}

Summary summarise(const Options& options, const Request& request, Journal journal, Moment start,
                  bool succeeded) {
  Summary summary;
  summary.gpus = request.gpus;
  summary.warns = request.warns;
  summary.succeeded = succeeded;
  summary.journal = std::move(journal);
  summary.toolkits = choices_in(summary.journal, request);
  Strings tolerated;
  bool has_objection = false;
  for (const auto& [nvcc, choice] : summary.toolkits) {
    has_objection = has_objection || !choice.objections.empty();
    for (const Objection& objection : choice.objections)
      if (!objection.is_error)
        tolerated.push_back(objection.reason);
  }
  if (has_objection)
    summary.installed = suitable_installed_nvcc(request.gpus);
  if (!succeeded)
    return summary;

  const bool has_one_choice =
      summary.toolkits.size() == 1 && !summary.toolkits[0].choice.is_refused();
  const Gpus& served = has_one_choice ? summary.toolkits[0].choice.gpus : request.gpus;
  const Outputs outputs = find_outputs(options.command, summary.journal, start);
  summary.downloaded = outputs.downloaded;
  summary.review = review_outputs(outputs, summary.journal, served, tolerated);
  const Earlier& earlier = summary.review.earlier;
  const bool did_nothing = summary.journal.calls.empty() && outputs.written.linked.empty() &&
                           outputs.written.objects.empty();
  summary.left_stale = did_nothing && is_incremental_build(options.command) &&
                       !builds_nothing(options.command) && !earlier.stale.empty() &&
                       earlier.loading.empty();
  return summary;
}

Ending build_and_summarise(const Options& options) {
  const Moment start = current_moment();
  const Request request{wanted_gpus(options, "to build for"), check_only_warns(),
                        resolved(".").string(), getpid()};
  const RunFolder folder;
  const SharedFolder shared(folder.path());
  const Variables variables = build_variables(options.command, request, shared);
  shared.open(request);
  wait_for_later_stamps(start);
  const Ending ending = Child(options.command, variables).wait();
  if (ending.signal)
    return ending;

  print_to(stderr);
  const Summary summary = summarise(options, request, shared.journal(), start, ending.code == 0);
  print_summary(summary, options);
  return ending.with_fault(summary.has_fault());
}

} // namespace

int run_build(const Options& options) {
  return end_as(build_and_summarise(options));
}

} // namespace cuda_arch
