// The text of `env`.
#include <algorithm>

#include "env/report/advice.hpp"
#include "env/report/repair.hpp"
#include "env/report/report.hpp"
#include "report/text.hpp"

namespace cuda_arch {
namespace {

constexpr size_t kScreen = 16; // lines of packages; past it, NVIDIA's that pass share one
constexpr size_t kNamed = 3;

const Standing& worst(const Installed& installed) {
  return installed.standings[installed.worst()];
}

bool is_in_doubt(const Installed& installed) {
  return worst(installed).verdict >= Verdict::partial && !worst(installed).excused;
}

std::string title(const Package& package) {
  if (package.installer == Installer::none)
    return package.name + " (of no package)";
  return package.str() + (package.editable ? " (editable)" : "");
}

void print_packages(const Environment& environment) {
  const Gpus& gpus = environment.survey.gpus;
  std::vector<Row> rows = grid_head(gpus, "Package");
  std::vector<Verdict> shared(gpus.size());
  size_t sharing = 0;
  for (const Installed& each : environment.packages) {
    if (environment.packages.size() > kScreen && each.facts().nvidia && !is_in_doubt(each)) {
      for (size_t i = 0; i < gpus.size(); ++i)
        shared[i] = std::max(shared[i], each.standings[i].verdict);
      ++sharing;
      continue;
    }
    Row& row = rows.emplace_back();
    for (const Standing& standing : each.standings) {
      row.push_back(verdict_cell(standing.verdict, standing.verdict == Verdict::fails));
      if (standing.excused)
        row.back().colour = Colour::plain;
    }
    row.push_back({title(each.package)});
    row.push_back({remark(environment, each, each.worst()),
                   is_in_doubt(each) ? Colour::plain : Colour::faint});
  }
  if (sharing) {
    Row& row = rows.emplace_back();
    for (const Verdict verdict : shared)
      row.push_back({name(verdict)});
    row.push_back({std::to_string(sharing) + " of NVIDIA's libraries"});
    row.push_back({"as is normal; --json lists them", Colour::faint});
  }
  print_table(rows);
}

void print_remedies(const Environment& environment) {
  std::vector<std::pair<Strings, Strings>> fixes; // the ways, and the packages that they mend
  bool has_followers = false;
  for (const Installed& each : environment.packages)
    for (size_t i = 0; i < each.standings.size(); ++i) {
      if (each.standings[i].verdict != Verdict::fails)
        continue;
      if (each.facts().nvidia && leader(environment, each, i)) {
        has_followers = true;
        continue;
      }
      const Strings ways = remedies(environment, each, i);
      auto fix = std::find_if(fixes.begin(), fixes.end(),
                              [&](const auto& known) { return known.first == ways; });
      if (fix == fixes.end())
        fix = fixes.insert(fix, {ways, {}});
      add_once(fix->second, each.package.name);
    }
  for (const auto& [ways, names] : fixes) {
    const std::string all = names.size() > kNamed ? first_and_more(names) : join(names, ", ");
    print_line("To fix " + all + ": " + ways.front(), Colour::red);
    for (size_t i = 1; i < ways.size(); ++i)
      print_line("  or " + ways[i]);
  }
  if (has_followers)
    print_line("NVIDIA's libraries are replaced along with the package that needs them.");
}

std::string gpu_options(const Gpu& gpu) {
  if (gpu.detected)
    return {};
  return " --gpu " + dotted(gpu.capability) +
         (gpu.driver.cuda && !gpu.driver.at_least ? " --driver " + gpu.driver.cuda.str() : "");
}

// The file to blame, or the egg that it lies in.
std::string culprit_on_disk(const Installed& installed) {
  const File& file = installed.loaded.files[worst(installed).culprit.value_or(0)];
  return file.needed_by.empty() ? *std::prev(installed.package.files.upper_bound(file.path))
                                : file.path;
}

void print_conclusion(const Environment& environment) {
  const std::vector<Installed>& packages = environment.packages;
  const auto partial =
      static_cast<size_t>(std::count_if(packages.begin(), packages.end(), is_in_doubt));
  const std::string archives =
      environment.archives
          ? " Not opened: " + counted(environment.archives, "compressed data file") + "."
          : "";
  if (environment.exit_code() == 2) {
    print_line("Cannot tell: not everything could be read.", Colour::red);
  } else if (packages.empty()) {
    print_line("No device code found in " + counted(environment.others.size(), "package") + "." +
               archives);
  } else if (partial) {
    const Installed& first = packages.front();
    const char* why = environment.survey.allow_partial ? "--allow-partial was given."
                                                       : "the rest may be meant for other GPUs.";
    print_line("Only part of " + counted(partial, "package") + " loads. That passes, as " + why +
                   archives,
               Colour::yellow);
    print_line("To see which kernels: cuda-arch check " + shell_word(culprit_on_disk(first)) +
               gpu_options(environment.survey.gpus[first.worst()]));
  } else {
    print_line("No package fails." + archives, Colour::green);
  }
}

} // namespace

void print_environment(const Environment& environment) {
  print_line("Environment: " + environment.layout.prefix.string());
  print_gpus(environment.survey.gpus);
  print_line("");
  if (!environment.packages.empty()) {
    print_packages(environment);
    print_line("");
  }
  print_unread(environment.survey);
  print_notes(notes(environment));
  print_remedies(environment);
  if (environment.exit_code() != 1)
    print_conclusion(environment);
}

} // namespace cuda_arch
