// What a survey refuses, and its exit code.
#include <algorithm>

#include "verdict/survey.hpp"

namespace cuda_arch {

bool File::predates(const Gpu& gpu) const {
  bool older = false;
  for (const auto& [code, count] : images) {
    if (code.kind == Kind::sass && (code.capability > gpu.capability || fits(code, gpu.capability)))
      return false;
    older = older || code.kind == Kind::sass;
  }
  return older;
}

bool Survey::refuses(const File& file, const Judgement& judgement) const {
  return judgement.verdict == Verdict::fails || (judgement.incomplete && !allow_partial) ||
         (judgement.verdict == Verdict::partial && strict && file.needed_by.empty());
}

bool Survey::objects_to(const File& file, const Judgement& judgement,
                        const Problem& problem) const {
  const auto is_needed = [](const Group& group) { return group.needed != 0; };
  return judgement.verdict == Verdict::fails || (strict && file.needed_by.empty()) ||
         std::any_of(problem.groups.begin(), problem.groups.end(), is_needed);
}

bool Survey::was_read_in_full(const File& file) const {
  return std::none_of(unread.begin(), unread.end(), [&](const Unreadable& each) {
    return each.path == file.path || starts_with(each.path, file.path + "(");
  });
}

bool Survey::doubts_unread() const {
  const auto has_code = [](const File& file) { return file.fatbins != 0; };
  const auto is_likely = [](const Unreadable& file) { return file.likely_code; };
  return std::any_of(unread.begin(), unread.end(), is_likely) ||
         (!unread.empty() && (strict || std::none_of(files.begin(), files.end(), has_code)));
}

bool Survey::is_inconclusive() const {
  return std::any_of(errors.begin(), errors.end(),
                     [](const Unreadable& error) { return !error.in_found_archive; });
}

int Survey::exit_code() const {
  if (is_inconclusive())
    return 2;
  for (const File& file : files)
    for (const Judgement& judgement : file.judgements)
      if (refuses(file, judgement))
        return 1;
  if (!errors.empty() || doubts_unread())
    return 2;
  if (!without_code.empty())
    return 1;
  const auto harmless = [](const Library& library) { return is_system_library(library.name); };
  return std::all_of(missing.begin(), missing.end(), harmless) ? 0 : 2;
}

} // namespace cuda_arch
