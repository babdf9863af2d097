#include "build/tally.hpp"

#include <map>

namespace cuda_arch {
namespace {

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

Strings forced_lines(const std::vector<NvccCall>& calls, const Circumstances& run) {
  std::map<std::set<Code>, Tally> by_list;
  for (const NvccCall& call : calls)
    if (call.compiles && !call.given.empty() && (run.warns || !call.emptied)) {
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
    lines.push_back(
        (run.succeeded ? count + " built for " : calls_were(tally.calls, lines) + " set to ") +
        cmake_list(given) + (asked == architectures_in(given) ? "" : ", in place of " + asked));
  }
  return lines;
}

} // namespace

Strings call_lines(const std::vector<NvccCall>& calls, const Circumstances& run) {
  Tally variants;
  std::map<std::string, size_t> strangers;
  size_t refused = 0;
  size_t emptied = 0;
  for (const NvccCall& call : calls) {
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
  Strings lines = forced_lines(calls, run);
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
    lines.push_back(calls_were(emptied, lines) + (run.warns ? " let through" : " stopped") +
                    " with a kernel that does nothing on " + run.gpus + " [not-covered]");
  return lines;
}

} // namespace cuda_arch
