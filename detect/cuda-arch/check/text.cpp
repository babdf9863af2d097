// The text of `check` and `inspect`.
#include <algorithm>

#include "base/system.hpp"
#include "check/report.hpp"
#include "report/advice.hpp"
#include "report/problem.hpp"
#include "report/text.hpp"
#include "verdict/vendor.hpp"

namespace cuda_arch {
namespace {

using Files = std::vector<const File*>;

constexpr size_t kBlocks = 5; // explanations; the table still has a line for every file

Verdict worst(const File& file) {
  Verdict verdict = Verdict::none;
  for (const Judgement& judgement : file.judgements)
    verdict = std::max(verdict, judgement.verdict);
  return verdict;
}

bool is_refused(const Survey& survey, const File& file) {
  return std::any_of(file.judgements.begin(), file.judgements.end(),
                     [&](const Judgement& judgement) { return survey.refuses(file, judgement); });
}

Files worst_first(const Survey& survey) {
  Files files;
  for (const File& file : survey.files)
    files.push_back(&file);
  const auto rank = [&](const File* file) {
    return std::tuple(is_refused(survey, *file), worst(*file), !is_nvidias(file->path),
                      file->needed_by.empty());
  };
  std::stable_sort(files.begin(), files.end(),
                   [&](const File* a, const File* b) { return rank(a) > rank(b); });
  return files;
}

std::string remark(const File& file) {
  const Judgement& judgement = file.judgements.front();
  if (file.judgements.size() > 1 || !judgement.uses)
    return "";
  if (judgement.verdict != Verdict::partial)
    return ": uses " + judgement.uses->str();
  size_t count = 0;
  for (const Problem& problem : judgement.problems)
    count += problem.fatbins;
  return ": " + std::to_string(count) + " of " + counted(file.fatbins, "fatbin") +
         (count == 1 ? " does" : " do") + " not load";
}

Row uniform_row(const Survey& survey, const Cell& verdict, const std::string& text) {
  Row row(survey.gpus.size(), verdict);
  row.push_back({text});
  return row;
}

void print_grid(const Survey& survey, const Files& files) {
  std::vector<Row> rows = grid_head(survey.gpus, "File");
  for (const std::string& path : survey.without_code)
    rows.push_back(
        uniform_row(survey, verdict_cell(Verdict::none, true), path + ": no device code found"));
  Strings plain;
  for (const File* file : files) {
    if (worst(*file) == Verdict::none) {
      if (!std::count(survey.without_code.begin(), survey.without_code.end(), file->path) &&
          survey.was_read_in_full(*file))
        plain.push_back(file->path);
      continue;
    }
    Row& row = rows.emplace_back();
    for (const Judgement& judgement : file->judgements)
      row.push_back(verdict_cell(judgement.verdict, survey.refuses(*file, judgement)));
    row.push_back({file->path + remark(*file)});
  }
  for (const Library& library : survey.missing) {
    const bool harmless = is_system_library(library.name);
    rows.push_back(uniform_row(survey, {"missing", harmless ? Colour::faint : Colour::red},
                               library.name + ", needed by " + library.needed_by +
                                   (harmless ? ": it would hold no kernels" : "")));
  }
  if (!plain.empty())
    rows.push_back(uniform_row(survey, verdict_cell(Verdict::none, false),
                               (plain.size() == 1 ? plain.front() : counted(plain.size(), "file")) +
                                   ": no device code found"));
  print_table(rows);
}

void print_problem(const File& file, const Gpu& gpu, const Judgement& judgement,
                   const Problem& problem) {
  const bool partial = judgement.verdict == Verdict::partial;
  print_line("");
  print_line(file.path + " on " + gpu.str() + " [" + name(problem.reason) +
             "]: " + cause(problem, gpu) + (partial ? " in a part of it" : ""));
  std::vector<Row> rows = problem_rows(file, problem, partial);
  if (partial && &problem == &judgement.problems.back())
    add_lists(rows, "  What loads", judgement.loading, true);
  print_table(rows);
}

// Explains what is refused. What passes as partial is explained for one GPU, unless it was only
// followed or is NVIDIA's.
void print_problems(const Survey& survey, const Files& files) {
  size_t blocks = 0;
  for (const File* file : files) {
    bool is_owed = !is_refused(survey, *file) && file->needed_by.empty() &&
                   (file->named || !is_nvidias(file->path));
    for (size_t i = 0; i < survey.gpus.size(); ++i) {
      const Judgement& judgement = file->judgements[i];
      const bool refused = survey.refuses(*file, judgement);
      for (const Problem& problem : judgement.problems)
        if ((refused ? survey.objects_to(*file, judgement, problem) : is_owed) &&
            ++blocks <= kBlocks)
          print_problem(*file, survey.gpus[i], judgement, problem);
      is_owed = is_owed && judgement.problems.empty();
    }
  }
  if (blocks > kBlocks) {
    print_line("");
    print_line(std::to_string(blocks - kBlocks) +
               " more like these: check one file and GPU, or add --json.");
  }
}

void print_remedies(const Survey& survey) {
  for (const auto& [way, files] : remedies(survey))
    print_line("To fix " +
                   (files.size() > 3 ? counted(files.size(), "file")
                                     : join({files.begin(), files.end()}, ", ")) +
                   ": " + way + ".",
               Colour::red);
  if (const std::string offer = build_offer(survey); !offer.empty())
    print_line("Or, with no edit, run a clean build under " + offer + ".", Colour::red);
  print_without_code(survey);
}

void print_conclusion(const Survey& survey, const Files& files) {
  const int code = survey.exit_code();
  if (code == 1 || !survey.errors.empty())
    return;
  const auto in_doubt = [&](const File* file) {
    const auto is_newer = [&](const Gpu& gpu) { return file->predates(gpu); };
    return worst(*file) == Verdict::partial &&
           (!is_nvidias(file->path) ||
            std::any_of(survey.gpus.begin(), survey.gpus.end(), is_newer));
  };
  const auto is_allowed = [](const File* file) {
    return std::any_of(file->judgements.begin(), file->judgements.end(),
                       [](const Judgement& judgement) { return judgement.incomplete; });
  };
  const auto partial = static_cast<size_t>(std::count_if(files.begin(), files.end(), in_doubt));
  const auto allowed = static_cast<size_t>(std::count_if(files.begin(), files.end(), is_allowed));
  if (code == 2 && survey.doubts_unread())
    print_unread_advice();
  else if (code == 2)
    print_line(std::string("Cannot tell: a library is missing. Add its folder to ") +
                   (system::kWindows ? "PATH." : "LD_LIBRARY_PATH."),
               Colour::red);
  else if (allowed)
    print_line("Only part of " + counted(allowed, "file") +
                   " loads, and the rest looks needed. It passes because of --allow-partial.",
               Colour::yellow);
  else if (partial)
    print_line("Only part of " + counted(partial, "file") +
                   " loads. The rest looks meant for other GPUs, which its lists cannot prove; "
                   "--strict refuses it, and `cuda-arch run --` tells whether a run needs it.",
               Colour::yellow);
  else if (!files.empty() && worst(*files.front()) == Verdict::partial)
    print_line(
        "Only NVIDIA's libraries load in part, as is normal: they choose their kernels by GPU.",
        Colour::green);
  else if (files.empty() || worst(*files.front()) == Verdict::none)
    print_line("No device code found.");
  else
    print_line("No file fails.", Colour::green);
}

} // namespace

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

void print_verdicts(const Survey& survey) {
  const Files files = worst_first(survey);
  print_gpus(survey.gpus);
  print_line("");
  print_grid(survey, files);
  print_problems(survey, files);
  print_line("");
  print_unread(survey);
  print_notes(notes(survey));
  print_remedies(survey);
  print_conclusion(survey, files);
}

} // namespace cuda_arch
