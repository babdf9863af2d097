#include "report/text.hpp"

#include <algorithm>

namespace cuda_arch {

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

bool has_news(const Survey& found) {
  return !found.files.empty() || found.errors.empty();
}

void print_errors(const Survey& found) {
  for (const Unreadable& error : found.errors)
    print_error(error.path + ": " + error.cause);
}

} // namespace cuda_arch
