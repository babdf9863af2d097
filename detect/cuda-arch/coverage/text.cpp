// The text of `coverage`.
#include <algorithm>
#include <array>

#include "coverage/report.hpp"
#include "gpu/table.hpp"
#include "report/advice.hpp"
#include "report/text.hpp"

namespace cuda_arch {
namespace {

std::string innermost_name(Text path) {
  return std::string(trim(path.substr(path.find_last_of("/(") + 1), ")"));
}

std::string some_of(const std::vector<const File*>& files, const char* one, const char* many) {
  return files.size() == 1 ? innermost_name(files.front()->path) + one
                           : counted(files.size(), "file") + many;
}

std::string remark(const Reach& reach) {
  Strings parts;
  if (reach.verdict == Verdict::partial && !reach.failing.empty())
    parts.push_back(some_of(reach.failing, " fails", " fail"));
  if (!reach.incomplete.empty())
    parts.push_back(
        some_of(reach.incomplete, " lacks code that it needs", " lack code that they need"));
  else if (!reach.partial.empty())
    parts.push_back(some_of(reach.partial, " loads in part", " load in part"));
  return join(parts, "; ");
}

std::string oldest_driver(const Reach& reach) {
  const Capability& capability = facts(reach.gpu.capability);
  const auto toolkit = toolkits().find(reach.driver);
  if (!reach.driver)
    return "";
  if (capability.tegra || toolkit == toolkits().end())
    return "for CUDA " + reach.driver.str();
  return std::to_string(toolkit->second.driver) + " (CUDA " + reach.driver.str() + ")" +
         (capability.last_driver_cuda ? " to " + capability.last_driver_branch : "");
}

struct Line {
  Strings generations;
  Strings capabilities;
  Row rest; // verdict, driver and remark
};

bool fare_alike(const Row& one, const Row& other) {
  return std::equal(one.begin(), one.end(), other.begin(), other.end(),
                    [](const Cell& a, const Cell& b) { return a.text == b.text; });
}

// One for the capabilities of a generation that fare alike. Jetson's come last, and those of them
// that fail share a line, as do the oldest generations that fail.
std::vector<Line> lines_of(std::vector<Reach> gpus) {
  std::stable_partition(gpus.begin(), gpus.end(),
                        [](const Reach& reach) { return !facts(reach.gpu.capability).tegra; });
  std::vector<Line> lines;
  for (const Reach& reach : gpus) {
    const Capability& capability = facts(reach.gpu.capability);
    const std::string generation = capability.tegra ? "Tegra" : capability.generation;
    const Row rest{verdict_cell(reach.verdict, reach.verdict == Verdict::fails || reach.refused ||
                                                   !reach.incomplete.empty()),
                   {oldest_driver(reach)},
                   {remark(reach)}};
    const bool still_failing =
        lines.size() == 1 && reach.verdict == Verdict::fails && !capability.tegra;
    auto line = std::find_if(lines.begin(), lines.end(), [&](const Line& each) {
      return (still_failing || each.generations.back() == generation) &&
             fare_alike(each.rest, rest);
    });
    if (line == lines.end()) {
      line = lines.emplace(line);
      line->rest = rest;
    }
    add_once(line->generations, generation);
    add_once(line->capabilities, dotted(reach.gpu.capability));
  }
  return lines;
}

void print_reach(const Coverage& coverage) {
  std::vector<Row> rows{{{"Generation"}, {"Capability"}, {"Verdict"}, {"Driver from"}}};
  for (const Line& line : lines_of(coverage.gpus)) {
    const bool span = line.generations.size() > 2;
    Row& row =
        rows.emplace_back(Row{{span ? line.generations.front() + " to " + line.generations.back()
                                    : join(line.generations, ", ")},
                              {span ? line.capabilities.front() + " to " + line.capabilities.back()
                                    : join(line.capabilities, " ")}});
    row.insert(row.end(), line.rest.begin(), line.rest.end());
  }
  for (Row& row : rows)
    row.resize(5);
  print_table(rows);
}

std::string right(const std::string& text, size_t width) {
  return std::string(width - std::min(width, text.size()), ' ') + text;
}

Cell bytes(uint64_t count) {
  constexpr std::array units{" KiB", " MiB", " GiB"};
  std::string text = std::to_string(count) + " B  ";
  for (size_t i = 0; i < units.size() && count >> 10 * (i + 1); ++i) {
    const uint64_t tenths = ((count * 20 >> 10 * (i + 1)) + 1) / 2;
    text = std::to_string(tenths / 10) + "." + std::to_string(tenths % 10) + units.at(i);
  }
  return {right(text, 10)};
}

void print_sizes(const Coverage& coverage) {
  Size total;
  for (const auto& [code, size] : coverage.sizes) {
    total.stored += size.stored;
    total.unpacked += size.unpacked;
  }
  std::vector<Row> rows{{{"Code"}, {right("Stored", 10)}, {"Share"}, {right("Unpacked", 10)}}};
  for (const auto& [code, size] : coverage.sizes) {
    const uint64_t share = (size.stored * 200 / std::max<uint64_t>(total.stored, 1) + 1) / 2;
    rows.push_back({{code.str()},
                    bytes(size.stored),
                    {right(std::to_string(share) + "%", 5)},
                    bytes(size.unpacked)});
  }
  rows.push_back({{"All"}, bytes(total.stored), Cell(), bytes(total.unpacked)});
  print_table(rows);
}

} // namespace

void print_coverage(const Coverage& coverage) {
  if (coverage.gpus.front().verdict == Verdict::none) {
    if (coverage.survey.unread.empty())
      print_line("No device code found.");
  } else {
    print_reach(coverage);
    print_line("");
    print_sizes(coverage);
  }
  print_unread(coverage.survey);
  print_notes(exclusion_notes(coverage.survey));
  print_without_code(coverage.survey);
  Strings refused;
  for (const Reach& reach : coverage.gpus)
    if (reach.refused)
      add_once(refused, reach.gpu.str());
  if (refused.empty() && coverage.survey.errors.empty() && coverage.survey.doubts_unread())
    print_unread_advice();
  if (!refused.empty())
    print_line("Not covered: " + join(refused, ", ") + ". The same command with check says why.",
               Colour::red);
}

} // namespace cuda_arch
