// The JSON of `check` and `inspect`.

#include "report/json.hpp"
#include "check/report.hpp"
#include "report/advice.hpp"
#include "verdict/vendor.hpp"

namespace cuda_arch {
namespace {

json group_entries(const Groups& groups) {
  json all = json::array();
  for (const Group& group : groups)
    all.push_back({{"built_for", describe(group.list)},
                   {"fatbins", group.fatbins},
                   {"needed", group.needed}});
  return all;
}

json problem_entry(const File& file, const Problem& problem, const Gpu& gpu) {
  return {{"reason", name(problem.reason)},
          {"cause", cause(problem, gpu)},
          {"fatbins", problem.fatbins},
          {"built_for", describe(built_for(problem))},
          {"kernels", problem.kernels},
          {"origins", problem.origins},
          {"lists", group_entries(problem.groups)},
          {"remedy", remedy(file, problem, gpu)}};
}

json file_entry(const Survey& survey, const File& file) {
  json entry{{"path", file.path},        {"format", name(file.format)},
             {"cpu", or_null(file.cpu)}, {"nvidia", is_nvidias(file.path)},
             {"fatbins", file.fatbins},  {"as_data", file.as_data},
             {"images", json::array()}};
  for (const auto& [code, count] : file.images)
    entry["images"].emplace_back(describe(code))["count"] = count;
  for (size_t i = 0; i < file.judgements.size(); ++i) {
    const Judgement& judgement = file.judgements[i];
    json problems = json::array();
    for (const Problem& problem : judgement.problems)
      problems.push_back(problem_entry(file, problem, survey.gpus[i]));
    entry["needed_by"] = or_null(file.needed_by);
    entry["verdicts"].push_back({{"verdict", name(judgement.verdict)},
                                 {"ok", !survey.refuses(file, judgement)},
                                 {"incomplete", judgement.incomplete},
                                 {"uses", judgement.uses ? describe(*judgement.uses) : json()},
                                 {"driver", or_null(judgement.driver)},
                                 {"loading", group_entries(judgement.loading)},
                                 {"problems", problems}});
  }
  return entry;
}

} // namespace

void print_survey_json(const Survey& survey) {
  json document = document_for(survey);
  document["files"] = json::array();
  for (const File& file : survey.files)
    document["files"].push_back(file_entry(survey, file));
  if (!survey.gpus.empty()) {
    document["gpus"] = describe(survey.gpus);
    document["missing"] = json::array();
    for (const Library& library : survey.missing)
      document["missing"].push_back({{"name", library.name}, {"needed_by", library.needed_by}});
    document["without_code"] = survey.without_code;
    document["remedies"] = json::array();
    for (const auto& [text, files] : remedies(survey))
      document["remedies"].push_back({{"remedy", text}, {"files", files}});
    document["notes"] = notes(survey);
    document["exit_code"] = survey.exit_code();
  }
  print_json(document);
}

} // namespace cuda_arch
