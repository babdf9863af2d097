#include "build/summary.hpp"

#include "build/objections.hpp"
#include "build/tally.hpp"
#include "build/words.hpp"
#include "env/disk.hpp"
#include "report/advice.hpp"
#include "report/problem.hpp"
#include "report/text.hpp"

namespace cuda_arch {
namespace {

constexpr size_t kMisfitsShown = 3;

// A file that was installed too is named once.
std::string files_that(const Strings& paths, const char* one_does, const char* several_do) {
  std::set<std::string> names;
  Strings shown;
  for (const std::string& path : paths)
    if (names.insert(file_name(path)).second)
      shown.push_back(shown_path(path));
  return first_few(shown) + " " + (shown.size() == 1 ? one_does : several_do);
}

std::string capabilities_of(const Gpus& gpus) {
  Strings all;
  for (const Gpu& gpu : gpus)
    add_once(all, dotted(gpu.capability));
  return join(all, ", ");
}

Strings likely_reason(const Summary& summary, const Options& options) {
  const Strings& command = options.command;
  if (const std::string clearer = environment_clearer(command); !clearer.empty()) {
    const bool is_prefix = clearer != "scons" && !starts_with(clearer, "bazel");
    return {"Under " + clearer +
                ", programs get another environment, in which nvcc cannot be reached.",
            is_prefix ? "Put `cuda-arch build --` after it."
                      : "Edit the project's list, and " + rebuild(summary.gpus) + "."};
  }
  const Review& review = summary.review;
  if (!summary.succeeded || !review.misfits.empty() || review.wrote_code ||
      builds_nothing(command) || file_name(command.front()) == "nvcc")
    return {};
  if (summary.left_stale)
    return {"Nothing was out of date."};
  if (!summary.downloaded.empty())
    return {"It installed downloaded wheels (" + first_few(summary.downloaded) +
                "), which `cuda-arch env` judges.",
            "To compile a package instead, add --no-binary with its name."};
  if (runs_pip(command) || runs_uv(command))
    return {"The package may have come as a built wheel (add --no-binary with its name), or be "
            "installed",
            "already (add --force-reinstall --no-deps), or have an up-to-date build/ folder "
            "(delete it)."};
  if (!review.earlier.loading.empty() && review.earlier.stale.empty())
    return {"Probably nothing was out of date: " +
            files_that(review.earlier.loading, "loads", "load") + " already."};
  return {summary.journal.calls.empty()
              ? "Probably nothing was out of date; or else a step cleared the environment."
              : "Probably no CUDA source was out of date.",
          "To compile everything, " + way_to_rebuild(options)};
}

void print_calls(const Summary& summary, const Options& options) {
  Strings lines = call_lines(summary.journal.calls,
                             {capabilities_of(summary.gpus), summary.succeeded, summary.warns});
  if (lines.empty()) {
    lines = likely_reason(summary, options);
    lines.insert(lines.begin(), "no nvcc call was seen to compile device code");
  }
  if (summary.journal.is_damaged)
    lines = {
        "the nvcc calls cannot be counted, as their record in the temporary folder was damaged",
        "Calls after that were not forced."};
  if (const Strings& loading = summary.review.loading;
      !loading.empty() && summary.review.misfits.empty())
    lines.push_back(files_that(loading, "loads", "load") + " on " +
                    capabilities_of(summary.review.gpus));
  for (const std::string& line : lines)
    print_line((&line == lines.data() ? "cuda-arch: " : "           ") + line);
}

void print_ways(const Strings& ways, Colour colour) {
  const std::string text = ways.size() == 1 ? "To fix: " + ways.front()
                                            : "To fix, do one of these:\n- " + join(ways, "\n- ");
  for (const Text line : split(text, '\n'))
    print_line(std::string(line), colour);
}

void print_objections(const Summary& summary) {
  for (const auto& [nvcc, choice] : summary.toolkits)
    for (const Objection& objection : choice.objections) {
      print_line("cuda-arch: " + headline(objection, nvcc));
      print_table({{{"  nvcc"}, {nvcc.path}}, {{"  Driver"}, {objection.gpu.driver.str()}}});
      print_ways(ways_out(objection, nvcc, summary.gpus, summary.installed),
                 objection.is_error ? Colour::red : Colour::yellow);
    }
}

Strings ways_to_mend(const Misfit& misfit, const Summary& summary, const Options& options) {
  const std::string library =
      "if it is from a library that is built apart, build that afresh under `cuda-arch build`";
  const auto is_library = [](const std::string& path) { return ends_with(path, ".a"); };
  const std::string afresh = way_to_rebuild(options, misfit.file.path);
  if (misfit.origin == Misfit::Origin::old_library ||
      std::any_of(misfit.old_objects.begin(), misfit.old_objects.end(), is_library))
    return {afresh, library};
  if (misfit.origin == Misfit::Origin::old_objects ||
      (misfit.origin == Misfit::Origin::unseen && installs_python(options.command)))
    return {afresh};
  if (misfit.origin == Misfit::Origin::left_alone)
    return {"turn on the project's code for " + dotted(misfit.gpu.capability) +
            ", if it has any; a and f code cannot be built for other GPUs"};
  if (misfit.origin == Misfit::Origin::forced)
    return {remedy(misfit.file, misfit.problem, misfit.gpu)};
  return {library, "if a step clears the environment or uses Clang, edit its list: " +
                       rebuild(summary.gpus)};
}

void print_misfits(const Summary& summary, const Options& options) {
  const std::vector<Misfit>& misfits = summary.review.misfits;
  std::set<Strings> fixes;
  Strings others;
  for (const Misfit& misfit : misfits) {
    fixes.insert(ways_to_mend(misfit, summary, options));
    const std::string path = shown_path(misfit.file.path);
    if (&misfit >= misfits.data() + std::min(kMisfitsShown, misfits.size())) {
      add_once(others, path);
      continue;
    }
    print_line(std::string("cuda-arch: ") + (summary.warns ? "Warning: " : "") + path +
               " has code that does not load on " + misfit.gpu.str() + " [" +
               name(misfit.problem.reason) + "]");
    std::vector<Row> rows = problem_rows(misfit.file, misfit.problem, /*partial=*/false);
    if (misfit.problem.reason != Outcome::not_covered)
      rows.push_back({{"  Cause"}, {cause(misfit.problem, misfit.gpu)}});
    if (misfit.origin == Misfit::Origin::old_objects)
      rows.push_back({{"  Not rebuilt"}, {first_few(misfit.old_objects)}});
    if (misfit.origin == Misfit::Origin::unseen)
      rows.push_back({{"  Origin"}, {"none of the nvcc calls that were seen"}});
    print_table(rows);
  }
  if (!others.empty())
    print_line("The same goes for " + first_few(others) + ".");
  for (const Strings& ways : fixes)
    print_ways(ways, summary.warns ? Colour::yellow : Colour::red);
}

void print_stale(const Summary& summary, const Options& options) {
  const Strings& stale = summary.review.earlier.stale;
  if (stale.empty())
    return;
  const std::string text = files_that(stale, "dates", "date") +
                           " from an earlier build, and will not load on " +
                           capabilities_of(summary.review.gpus);
  if (summary.left_stale) {
    print_line(std::string("cuda-arch: ") + (summary.warns ? "Warning: " : "") + text + " [" +
               summary.review.earlier.reason + "]");
    print_ways({way_to_rebuild(options, stale.front()), "move away what is no part of this build"},
               summary.warns ? Colour::yellow : Colour::red);
    return;
  }
  print_line("Note: " + text + ".", Colour::yellow);
  if (summary.review.misfits.empty() && !summary.journal.calls.empty())
    print_line("If that is part of this build, " + way_to_rebuild(options, stale.front()),
               Colour::yellow);
}

} // namespace

bool Summary::has_fault() const {
  const auto failed = [&](const NvccCall& call) {
    return call.called.is_refused || (call.emptied && !warns);
  };
  return std::any_of(journal.calls.begin(), journal.calls.end(), failed) ||
         ((!review.misfits.empty() || left_stale) && !warns);
}

void print_summary(const Summary& summary, const Options& options) {
  print_calls(summary, options);
  print_objections(summary);
  print_misfits(summary, options);
  print_stale(summary, options);
  print_notes(summary.review.notes);
  if (summary.succeeded && !summary.toolkits.empty())
    print_notes(gpu_notes(summary.gpus, summary.review.driver));
}

} // namespace cuda_arch
