#include "build/summary.hpp"

#include "build/objections.hpp"
#include "build/words.hpp"
#include "report/advice.hpp"
#include "report/problem.hpp"
#include "report/text.hpp"

namespace cuda_arch {
namespace {

constexpr size_t kMisfitsShown = 3;

std::string first_few(const Strings& names) {
  constexpr size_t kShown = 5;
  if (names.size() <= kShown)
    return join(names, ", ");
  return join({names.begin(), names.begin() + kShown}, ", ") + " and " +
         std::to_string(names.size() - kShown) + " more";
}

std::string capabilities_of(const Gpus& gpus) {
  Strings all;
  for (const Gpu& gpu : gpus)
    add_once(all, dotted(gpu.capability));
  return join(all, ", ");
}

// Without -real and -virtual: 50;60;90a.
std::string architectures_in(const std::set<Code>& codes) {
  std::set<Code> sorted;
  for (const Code& code : codes)
    sorted.insert({Kind::sass, code.capability, code.variant});
  Strings entries;
  for (const Code& code : sorted)
    entries.push_back(code.capability ? code.target() : "native or all");
  return join(entries, ";");
}

struct Tally {
  size_t calls = 0;
  std::set<Code> asked;
};

// Only the first line says what is counted: "2 nvcc calls were", then "1 was".
std::string calls_were(size_t count, const Strings& earlier_lines) {
  return (earlier_lines.empty() ? counted(count, "nvcc call") : std::to_string(count)) +
         (count == 1 ? " was" : " were");
}

Strings forced_lines(const Summary& summary) {
  std::map<std::set<Code>, Tally> by_list;
  for (const NvccCall& call : summary.journal.calls)
    if (call.compiles && !call.given.empty()) {
      ++by_list[call.given].calls;
      by_list[call.given].asked.insert(call.asked.begin(), call.asked.end());
    }
  std::vector<std::pair<std::set<Code>, Tally>> sorted(by_list.begin(), by_list.end());
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const auto& a, const auto& b) { return a.second.calls > b.second.calls; });
  Strings lines;
  for (const auto& [given, tally] : sorted) {
    const std::string count =
        lines.empty() ? counted(tally.calls, "nvcc call") : std::to_string(tally.calls);
    const std::string asked =
        tally.asked.empty() ? "nvcc's default" : architectures_in(tally.asked);
    lines.push_back((summary.succeeded ? count + " built" : calls_were(tally.calls, lines)) +
                    " for " + cmake_list(given) +
                    (asked == architectures_in(given) ? "" : ", in place of " + asked));
  }
  return lines;
}

Strings call_lines(const Summary& summary) {
  Tally variants;
  std::map<std::string, size_t> strangers;
  size_t refused = 0;
  size_t emptied = 0;
  for (const NvccCall& call : summary.journal.calls) {
    emptied += call.emptied;
    if (call.called.is_refused) {
      ++refused;
    } else if (!call.called.nvcc.version) {
      ++strangers[call.called.nvcc.path];
    } else if (call.compiles && call.given.empty()) {
      ++variants.calls;
      variants.asked.insert(call.asked.begin(), call.asked.end());
    }
  }
  Strings lines = forced_lines(summary);
  if (variants.calls)
    lines.push_back(calls_were(variants.calls, lines) + " left alone, as " +
                    (variants.calls == 1 ? "it is" : "they are") + " only for " +
                    architectures_in(variants.asked));
  for (const auto& [path, count] : strangers)
    lines.push_back(calls_were(count, lines) + " left alone, as " + path +
                    " does not print nvcc's version");
  if (refused)
    lines.push_back(calls_were(refused, lines) + " refused");
  if (emptied)
    lines.push_back(calls_were(emptied, lines) + (summary.warns ? " let through" : " stopped") +
                    " with a kernel that does nothing on " + capabilities_of(summary.gpus) +
                    " [not-covered]");
  return lines;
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
  if (!summary.succeeded || !summary.review.misfits.empty())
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
  return {"Probably nothing was out of date; or else a step cleared the environment.",
          "To compile everything, " + way_to_rebuild(options)};
}

void print_calls(const Summary& summary, const Options& options) {
  Strings lines = call_lines(summary);
  if (lines.empty()) {
    lines = likely_reason(summary, options);
    const char* what = summary.journal.calls.empty() ? "was seen" : "compiled device code";
    lines.insert(lines.begin(), std::string("no nvcc call ") + what +
                                    ", so nothing was built for " + capabilities_of(summary.gpus));
  }
  if (summary.journal.is_damaged)
    lines = {
        "the nvcc calls cannot be counted, as their record in the temporary folder was damaged",
        "Calls after that were not forced."};
  if (const Strings& loading = summary.review.loading;
      !loading.empty() && summary.review.misfits.empty())
    lines.push_back(first_few(loading) + (loading.size() == 1 ? " loads on " : " load on ") +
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
  if (std::any_of(misfit.old_objects.begin(), misfit.old_objects.end(), is_library))
    return {way_to_rebuild(options), library};
  if (misfit.origin == Misfit::Origin::old_objects)
    return {way_to_rebuild(options)};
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
  const Strings& stale = summary.review.stale;
  if (stale.empty())
    return;
  const std::string text = first_few(stale) + (stale.size() == 1 ? " dates" : " date") +
                           " from an earlier build, and will not load on " +
                           capabilities_of(summary.review.gpus);
  if (summary.left_stale) {
    print_line(std::string("cuda-arch: ") + (summary.warns ? "Warning: " : "") + text + " [" +
               summary.review.stale_reason + "]");
    print_ways({way_to_rebuild(options)}, summary.warns ? Colour::yellow : Colour::red);
    return;
  }
  print_line("Note: " + text + ".", Colour::yellow);
  if (summary.review.misfits.empty() && !summary.journal.calls.empty())
    print_line("If that is part of this build, " + way_to_rebuild(options), Colour::yellow);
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
