// The project's own binaries must load in full, but for the fatbins that came from NVIDIA's
// archives or from a narrowed library. The libraries that they load are judged as `check` judges
// them.
#include "verify/verify.hpp"

#include <filesystem>

#include "base/system.hpp"
#include "base/terminal.hpp"
#include "check/report.hpp"
#include "verdict/vendor.hpp"
#include "verify/parts.hpp"
#include "verify/plan.hpp"

namespace cuda_arch {
namespace {

bool is_an_object(Text path) {
  return ends_with(path, ".o") || ends_with(path, ".obj");
}

class Verifier {
public:
  explicit Verifier(const VerifyPlan& planned) : plan(planned) {}

  Survey run() {
    Survey found = survey(files(), plan.gpus, Follow::libraries, [](size_t, size_t) {});
    found.strict = true;
    const auto is_plain = [](const File& file) { return file.fatbins == 0; };
    found.files.erase(std::remove_if(found.files.begin(), found.files.end(), is_plain),
                      found.files.end());
    for (File& file : found.files)
      if (file.needed_by.empty() && !refusing_gpus(found, file).empty())
        with_binary(file.path, [&](const Binary& binary) { judge_again(found, file, binary); });
    return found;
  }

  // A line for each archive that some of the refused code came from.
  Strings blame() const {
    Strings lines;
    for (const std::string& path : linked(false)) {
      Parts parts;
      if (!is_an_object(path))
        add_parts(parts, path);
      Strings members = members_among(refused, parts);
      if (members.size() > 3) {
        members[3] = std::to_string(members.size() - 3) + " more";
        members.resize(4);
      }
      if (!members.empty())
        add_once(lines, "The code comes from " +
                            std::filesystem::u8path(path).lexically_normal().generic_u8string() +
                            " (" + join(members, ", ") + "); rebuild that.");
    }
    return lines;
  }

private:
  using Indices = std::vector<size_t>;

  const VerifyPlan& plan;
  std::optional<Parts> in_linked;
  std::optional<Parts> in_toolkit;
  Fatbins refused;

  Strings files() const {
    Strings all = plan.binaries;
    if (plan.is_archive)
      std::copy_if(plan.prebuilt.begin(), plan.prebuilt.end(), std::back_inserter(all),
                   [](const std::string& path) { return is_an_object(path) || !is_nvidias(path); });
    const auto is_not_built = [](const std::string& path) { // as a library behind a condition
      return system::file_identity(path).empty();
    };
    all.erase(std::remove_if(all.begin() + 1, all.end(), is_not_built), all.end());
    return all;
  }

  // What the target links: NVIDIA's archives, or the rest.
  Strings linked(bool nvidias) const {
    std::set<std::string> paths;
    if (!nvidias)
      paths.insert(plan.own.begin(), plan.own.end());
    for (const Strings* list : {&plan.prebuilt, &plan.archives})
      for (const std::string& path : *list)
        if ((!is_an_object(path) && is_nvidias(path)) == nvidias)
          paths.insert(path);
    return {paths.begin(), paths.end()};
  }

  const Parts& linked_parts() {
    if (!in_linked) {
      in_linked.emplace();
      for (const std::string& path : linked(true))
        add_parts(*in_linked, path);
    }
    return *in_linked;
  }

  // For archives that are linked in a way that CMake does not show.
  const Parts& toolkit_parts() {
    if (!in_toolkit) {
      in_toolkit.emplace();
      std::set<std::string> seen;
      for (const std::string& path : linked(true))
        seen.insert(system::file_identity(path));
      for (const std::string& folder : plan.toolkit) {
        std::error_code ignored;
        for (const auto& entry :
             std::filesystem::directory_iterator(std::filesystem::u8path(folder), ignored)) {
          const std::string path = entry.path().u8string();
          if (ends_with(path, ".a") && is_nvidias(path) &&
              seen.insert(system::file_identity(path)).second)
            add_parts(*in_toolkit, path);
        }
      }
    }
    return *in_toolkit;
  }

  Indices refusing_gpus(const Survey& found, const File& file) const {
    Indices indices;
    for (size_t i = 0; i < plan.gpus.size(); ++i)
      if (found.refuses(file, file.judgements[i]))
        indices.push_back(i);
    return indices;
  }

  // Gives some GPUs the verdict on what is left of a file, and returns those that get `partial`.
  Indices judge_rest(File& file, const Binary& rest, const Indices& indices) const {
    Gpus gpus;
    for (const size_t i : indices)
      gpus.push_back(plan.gpus[i]);
    std::vector<Judgement> judgements = judge(rest, gpus);
    Indices partial;
    for (size_t i = 0; i < indices.size(); ++i) {
      if (judgements[i].verdict == Verdict::partial)
        partial.push_back(indices[i]);
      file.judgements[indices[i]] = std::move(judgements[i]);
    }
    return partial;
  }

  void judge_again(const Survey& found, File& file, const Binary& binary) {
    std::map<Strings, Indices> by_excuse;
    for (const size_t i : refusing_gpus(found, file)) {
      Strings excused;
      for (const Narrowed& library : plan.narrowed)
        if (library.excused.count(plan.gpus[i].capability))
          excused.push_back(library.path);
      by_excuse[excused].push_back(i);
    }
    for (const auto& [excused, indices] : by_excuse) {
      Parts narrowed;
      for (const std::string& path : excused)
        add_parts(narrowed, path);
      Binary rest = without_parts(binary, narrowed);
      // NVIDIA's code is excused only beside code that loads.
      Indices partial;
      std::copy_if(indices.begin(), indices.end(), std::back_inserter(partial),
                   [&](size_t i) { return file.judgements[i].verdict == Verdict::partial; });
      if (!narrowed.empty())
        partial = judge_rest(file, rest, indices);
      if (!partial.empty() && !linked_parts().empty())
        partial = judge_rest(file, rest = without_parts(rest, linked_parts()), partial);
      if (!partial.empty() && !toolkit_parts().empty())
        judge_rest(file, rest = without_parts(rest, toolkit_parts()), partial);
      note_refused(found, file, rest, indices);
    }
  }

  void note_refused(const Survey& found, const File& file, const Binary& rest,
                    const Indices& indices) {
    std::set<List> lists;
    for (const size_t i : indices)
      if (found.refuses(file, file.judgements[i]))
        for (const Problem& problem : file.judgements[i].problems)
          for (const Group& group : problem.groups)
            lists.insert(group.list);
    for (const Fatbin& fatbin : rest.fatbins)
      if (lists.count(list_of(fatbin)))
        refused.push_back(fatbin);
  }
};

// The reason tag and the headline of a survey that does not pass.
std::string refusal_headline(const Survey& found, const std::string& target) {
  std::string reason;
  Strings capabilities;
  for (size_t i = 0; i < found.gpus.size(); ++i)
    for (const File& file : found.files)
      if (const Judgement& judgement = file.judgements[i];
          found.refuses(file, judgement) && !judgement.problems.empty()) {
        reason = reason.empty() ? name(judgement.problems.front().reason) : reason;
        add_once(capabilities, dotted(found.gpus[i].capability));
      }
  if (reason.empty())
    return "[bad-input]: " + target + " could not be verified.";
  const std::string last = capabilities.back();
  capabilities.pop_back();
  return "[" + reason + "]: " + target + " holds or links code that a GPU of compute capability " +
         join(capabilities, ", ") + (capabilities.empty() ? "" : " or ") + last + " cannot load.";
}

// A library that passes in part is no fault, but the tool cannot prove that the rest is spare.
void print_partial_libraries(const Survey& found) {
  const auto is_partial = [](const Judgement& judgement) {
    return judgement.verdict == Verdict::partial;
  };
  for (const File& file : found.files)
    if (!is_nvidias(file.path) &&
        std::any_of(file.judgements.begin(), file.judgements.end(), is_partial))
      print_line("CudaArchSelect: part of " + file.path +
                 " does not load, and looks meant for other GPUs");
}

} // namespace

int run_verify(const std::string& plan_path) {
  const VerifyPlan plan = read_verify_plan(Source::open(plan_path).all());
  if (plan.gpus.empty()) {
    print_line("CudaArchSelect: there is no GPU to verify " + plan.target + " for");
    return 0;
  }
  Verifier verifier(plan);
  const Survey found = verifier.run();
  if (found.exit_code() == 0) {
    print_partial_libraries(found);
    return 0;
  }
  print_line("CudaArchSelect " + refusal_headline(found, plan.target));
  if (found.errors.empty() || !found.files.empty())
    print_verdicts(found);
  for (const Unreadable& error : found.errors)
    print_line(error.path + ": " + error.cause);
  for (const std::string& line : verifier.blame())
    print_line(line);
  return found.exit_code();
}

} // namespace cuda_arch
