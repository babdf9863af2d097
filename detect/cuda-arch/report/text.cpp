#include <algorithm>

#include "machine/table.hpp"
#include "report/advice.hpp"
#include "report/report.hpp"
#include "report/terminal.hpp"

namespace cuda_arch {
namespace {

void print_gpu(const Gpu& gpu, size_t count) {
  const Capability& capability = facts(gpu.capability);
  std::string title = (count > 1 ? std::to_string(count) + " x " : "") + gpu.name;
  title += (gpu.name.empty() ? "" : ", ") + ("compute capability " + dotted(gpu.capability));
  if (!capability.generation.empty())
    title += " (" + capability.generation + ")";

  std::string suitable = toolkit_range(gpu);
  const std::vector<Version> versions = suitable_toolkits(gpu);
  if (dropped_by_driver(gpu))
    suitable = "none: drivers after " + capability.last_driver_branch + " do not support this GPU";
  else if (gpu.driver.cuda && !gpu.driver.at_least && !versions.empty() &&
           versions.back() > gpu.driver.cuda)
    suitable +=
        "; after " + gpu.driver.cuda.str() + ", build SASS, as the driver may not know the PTX";
  print_table({{{"GPU"}, {title}}, {{"Driver"}, {gpu.driver.str()}}, {{"Toolkits"}, {suitable}}});
}

} // namespace

void print_machine(const Detected& machine) {
  Gpus distinct;
  for (const Gpu& gpu : machine.gpus)
    add_gpu(distinct, gpu);
  for (const Gpu& gpu : distinct) {
    if (&gpu != distinct.data())
      print_line("");
    const auto alike = [&](const Gpu& other) { return other.detected && other.str() == gpu.str(); };
    print_gpu(gpu,
              static_cast<size_t>(std::count_if(machine.gpus.begin(), machine.gpus.end(), alike)));
  }
  if (machine.gpus.empty())
    print_line((machine.fix.empty() ? "No GPU: " : "No usable GPU: ") + machine.problem + ".",
               machine.broken ? Colour::red : Colour::plain);
  if (machine.gpus.empty() && machine.driver.given())
    print_line("Driver " + machine.driver.str());
  for (const Gpu& gpu : machine.hidden)
    print_line("Hidden by CUDA_VISIBLE_DEVICES: " + gpu.str());
  if (!machine.fix.empty())
    print_line("To fix: " + machine.fix + ".");
}

void print_unread(const Survey& survey) {
  constexpr size_t kShown = 3;
  if (survey.unread.empty())
    return;
  print_line("Not read: " + counted(survey.unread.size(), "file") + " that might hold code" +
                 (survey.unread.size() > kShown ? "; --json lists them all" : ""),
             Colour::yellow);
  std::vector<Unreadable> files = survey.unread;
  std::stable_partition(files.begin(), files.end(),
                        [](const Unreadable& file) { return file.likely_code; });
  for (size_t i = 0; i < std::min(kShown, files.size()); ++i)
    print_line("  " + files[i].path + ": " + files[i].cause);
}

void print_unread_advice() {
  print_line("Cannot tell: mend or unpack what was not read, or leave it out with --exclude.",
             Colour::red);
}

void print_images(const Survey& survey) {
  for (const File& file : survey.files) {
    if (!file.fatbins && !survey.was_read_in_full(file))
      continue;
    print_line(file.path + ": " +
               (file.fatbins ? counted(file.fatbins, "fatbin") : "no device code found") +
               (file.as_data ? ", kept as data" : ""));
    std::vector<Row> rows;
    rows.reserve(file.images.size());
    for (const auto& [code, count] : file.images)
      rows.push_back(
          {{std::string("  ") + name(code.kind)}, {code.target()}, {counted(count, "image")}});
    print_table(rows);
  }
  print_unread(survey);
}

void print_notes(const Strings& notes) {
  for (const std::string& note : notes)
    print_line("Note: " + note);
}

void print_without_code(const Survey& survey) {
  if (!survey.without_code.empty())
    print_line("--require-code: no device code in " + join(survey.without_code, ", ") + ". " +
                   (survey.excluded.empty() ? "Was it built without CUDA?"
                                            : "Was it built without CUDA, or all excluded?"),
               Colour::red);
}

void print_gpus(const Gpus& gpus) {
  for (size_t i = 0; i < gpus.size(); ++i)
    print_line("GPU" + (gpus.size() > 1 ? " " + std::to_string(i + 1) : "") + ": " + gpus[i].str() +
               ", driver " + gpus[i].driver.str());
}

std::vector<Row> grid_head(const Gpus& gpus, const std::string& title) {
  if (gpus.size() == 1)
    return {};
  Row head;
  for (size_t i = 0; i < gpus.size(); ++i)
    head.push_back({std::to_string(i + 1) + ": " + dotted(gpus[i].capability)});
  head.push_back({title});
  return {head};
}

Cell verdict_cell(Verdict verdict, bool refused) {
  Colour colour = verdict == Verdict::runs ? Colour::green : Colour::yellow;
  if (verdict == Verdict::none)
    colour = Colour::faint;
  return {name(verdict), refused ? Colour::red : colour};
}

} // namespace cuda_arch
