#include "verdict/gate.hpp"

#include <algorithm>
#include <filesystem>

#include "base/glob.hpp"

namespace cuda_arch {
namespace {

// a.whl(lib/b.so) becomes a.whl/lib/b.so.
std::string flat(Text path) {
  std::string text = replace_all(path, "\\", "/");
  if (ends_with(text, ")"))
    text = replace_all(replace_all(text, "(", "/"), ")", "");
  return text;
}

// What follows `root` in the path of a file within that folder or archive, or nothing.
Text beneath(Text path, Text root) {
  root = root.substr(0, root.find_last_not_of("/\\") + 1);
  const Text rest = starts_with(path, root) ? path.substr(root.size()) : Text();
  return !rest.empty() && contains("/\\(", rest.substr(0, 1)) ? rest : Text();
}

// Whether the pattern matches any run of the path's components.
bool matches_within(Text pattern, const std::string& path) {
  for (size_t start = 0; start != Text::npos; start = path.find('/', start + 1))
    for (size_t end = start; end != Text::npos;) {
      end = path.find('/', end + 1);
      const Text run = Text(path).substr(start, end - start);
      if (matches(pattern, run) || matches(pattern, trim(run, "/")))
        return true;
    }
  return false;
}

// The folders above a named path are never matched by chance: *test* must not empty /test/dist.
bool is_matched(const std::string& path, const Strings& roots, Text pattern) {
  pattern = pattern.substr(0, pattern.find_last_not_of('/') + 1);
  const auto holds = [&](const std::string& root) { return !beneath(path, root).empty(); };
  const auto root = std::find_if(roots.begin(), roots.end(), holds);
  if (root == roots.end())
    return matches(pattern, path.substr(path.find_last_of("/\\") + 1)) ||
           (contains(pattern, "/") && matches_within(pattern, flat(path)));
  if (const Text rest = beneath(pattern, *root); !rest.empty())
    return matches_within(flat(rest), flat(beneath(path, *root)));
  return matches_within(pattern, flat(beneath(path, *root)));
}

// The file on the disk that a path names or lies in, without links. One that several paths lead to
// is listed under only one of them.
std::string real(const std::string& path) {
  for (size_t end = path.size(); end && end != Text::npos; end = path.rfind('(', end - 1)) {
    std::error_code error;
    const std::filesystem::path found = std::filesystem::canonical(path.substr(0, end), error);
    if (!error)
      return found.string();
  }
  return path;
}

bool has_verdict(const File& file) {
  return std::any_of(file.judgements.begin(), file.judgements.end(),
                     [](const Judgement& judgement) { return judgement.verdict != Verdict::none; });
}

template <typename Entry, typename Test>
void drop_if(std::vector<Entry>& entries, Test test) {
  entries.erase(std::remove_if(entries.begin(), entries.end(), test), entries.end());
}

} // namespace

bool is_excluded(const std::string& file, const Strings& paths, const Strings& patterns) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const std::string& pattern) { return is_matched(file, paths, pattern); });
}

void exclude(Survey& survey, const Strings& paths, const Strings& patterns) {
  std::set<std::string> used;
  const auto excluded = [&](const std::string& path) {
    bool any = false;
    for (const std::string& pattern : patterns)
      if (is_matched(path, paths, pattern)) {
        used.insert(pattern);
        any = true;
      }
    return any;
  };
  drop_if(survey.files, [&](const File& file) {
    const bool dropped = (file.fatbins || has_verdict(file)) && excluded(file.path);
    if (dropped)
      survey.excluded.insert(file.path);
    return dropped;
  });
  // A folder or archive that was named is not matched by its name, even if it is damaged or absent.
  drop_if(survey.errors, [&](const Unreadable& file) {
    std::error_code ignored;
    const bool is_root =
        std::count(paths.begin(), paths.end(), file.path) &&
        (is_named_like_archive(file.path) || !std::filesystem::is_regular_file(file.path, ignored));
    return !is_root && excluded(file.path);
  });
  drop_if(survey.unread, [&](const Unreadable& file) { return excluded(file.path); });
  drop_if(survey.missing, [&](const Library& library) { return excluded(library.name); });
  for (const std::string& pattern : patterns)
    if (!used.count(pattern))
      add_once(survey.unused_patterns, pattern);
}

void require_code(Survey& survey, const Strings& paths) {
  std::set<std::string> with_code;
  for (const File& file : survey.files)
    if (file.fatbins && has_verdict(file) && file.needed_by.empty())
      with_code.insert({file.path, real(file.path)});
  for (const Unreadable& file : survey.unread) // which leaves the answer open
    if (file.likely_code)
      with_code.insert({file.path, real(file.path)});
  std::set<std::string> satisfied;
  for (const std::string& path : paths)
    for (const std::string& name : {path, real(path)})
      if (std::any_of(with_code.begin(), with_code.end(), [&](const std::string& file) {
            return file == name || !beneath(file, name).empty();
          }))
        satisfied.insert(real(path));

  // A file that was excluded by name owes nothing, unless that leaves nothing at all.
  for (const std::string& path : paths)
    if (!satisfied.count(real(path)) && (with_code.empty() || !survey.excluded.count(path)))
      add_once(survey.without_code, path);
}

} // namespace cuda_arch
