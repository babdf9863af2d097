#include "report/problem.hpp"

#include "report/advice.hpp"

namespace cuda_arch {
namespace {

// Without what is spare, which would bury a stale object under NVIDIA's code.
Groups needed_groups(const Problem& problem) {
  Groups needed;
  for (const Group& group : problem.groups)
    if (group.needed)
      needed.push_back({group.list, group.needed, group.needed});
  return needed;
}

} // namespace

void add_lists(std::vector<Row>& rows, const std::string& title, const Groups& groups,
               bool with_counts) {
  constexpr size_t kLists = 4;
  size_t others = 0;
  for (size_t i = 0; i < groups.size(); ++i) {
    if (i >= kLists) {
      others += groups[i].fatbins;
      continue;
    }
    const std::string count = with_counts ? " (" + counted(groups[i].fatbins, "fatbin") + ")" : "";
    rows.push_back({{i ? "" : title}, {spelled(groups[i].list) + count}});
  }
  if (others)
    rows.push_back(
        {{""},
         {counted(groups.size() - kLists, "other list") + " (" + counted(others, "fatbin") + ")"}});
}

std::string short_kernel(const std::string& name) {
  constexpr size_t kLongest = 160;
  return name.substr(0, kLongest) + (name.size() > kLongest ? "..." : "");
}

std::vector<Row> problem_rows(const File& file, const Problem& problem, bool partial) {
  std::vector<Row> rows;
  const Groups needed = needed_groups(problem);
  add_lists(rows, "  Built for", needed.empty() ? problem.groups : needed,
            partial || problem.groups.size() > 1);
  if (!problem.origins.empty())
    rows.push_back(
        {{file.format == Format::elf ? "  Sources" : "  Objects"}, {join(problem.origins, ", ")}});
  if (file.as_data && !problem.runtime)
    rows.push_back({{"  Kept as"}, {"data, which the program hands to the driver itself"}});
  if (!file.needed_by.empty())
    rows.push_back({{"  Needed by"}, {file.needed_by}});
  Strings kernels;
  for (const std::string& kernel : problem.kernels)
    add_once(kernels, short_kernel(kernel));
  for (const std::string& kernel : kernels)
    rows.push_back({{&kernel == kernels.data() ? "  Kernels" : ""}, {kernel}});
  return rows;
}

} // namespace cuda_arch
