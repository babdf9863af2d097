#include <cstdio>
#include <nlohmann/json.hpp>

#include "machine/table.hpp"
#include "report/advice.hpp"
#include "report/env_advice.hpp"
#include "report/report.hpp"
#include "verdict/vendor.hpp"

namespace cuda_arch {
namespace {

using nlohmann::json;

// As ASCII, which escapes the control characters above 127 too.
void print(const json& document) {
  std::puts(document.dump(1, ' ', true, json::error_handler_t::replace).c_str());
}

json or_null(const std::string& text) {
  return text.empty() ? json() : json(text);
}

json or_null(Version version) {
  return version ? json(version.str()) : json();
}

json describe(const Driver& driver) {
  return {{"cuda", or_null(driver.cuda && !driver.at_least ? driver.cuda.str() : "")},
          {"version", or_null(driver.version)}};
}

json describe(const Gpu& gpu) {
  return {{"name", gpu.name}, {"capability", dotted(gpu.capability)}};
}

json describe(const Code& code) {
  return {{"kind", name(code.kind)}, {"arch", code.target()}};
}

json describe(const std::set<Code>& list) {
  json codes = json::array();
  for (const Code& code : list)
    codes.push_back(describe(code));
  return codes;
}

json describe(const Groups& groups) {
  json all = json::array();
  for (const Group& group : groups)
    all.push_back({{"built_for", describe(group.list)},
                   {"fatbins", group.fatbins},
                   {"needed", group.needed}});
  return all;
}

json describe(const std::vector<Unreadable>& files) {
  json all = json::array();
  for (const Unreadable& file : files)
    all.push_back({{"path", file.path}, {"cause", file.cause}});
  return all;
}

json describe(const Gpus& gpus) {
  json all = json::array();
  for (const Gpu& gpu : gpus)
    all.emplace_back(describe(gpu))["driver"] = describe(gpu.driver);
  return all;
}

json describe(const File& file, const Problem& problem, const Gpu& gpu) {
  return {{"reason", name(problem.reason)},    {"cause", cause(problem, gpu)},
          {"fatbins", problem.fatbins},        {"built_for", describe(built_for(problem))},
          {"kernels", problem.kernels},        {"origins", problem.origins},
          {"lists", describe(problem.groups)}, {"remedy", remedy(file, problem, gpu)}};
}

json describe(const Survey& survey, const File& file) {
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
      problems.push_back(describe(file, problem, survey.gpus[i]));
    entry["needed_by"] = or_null(file.needed_by);
    entry["verdicts"].push_back({{"verdict", name(judgement.verdict)},
                                 {"ok", !survey.refuses(file, judgement)},
                                 {"incomplete", judgement.incomplete},
                                 {"uses", judgement.uses ? describe(*judgement.uses) : json()},
                                 {"driver", or_null(judgement.driver)},
                                 {"loading", describe(judgement.loading)},
                                 {"problems", problems}});
  }
  return entry;
}

json describe(const Environment& environment, const Installed& each) {
  const Package& package = each.package;
  json entry{{"name", package.name},
             {"version", or_null(package.version)},
             {"installer", or_null(name(package.installer))},
             {"editable", package.editable},
             {"files", json::array()}};
  for (size_t i = 0; i < each.standings.size(); ++i) {
    const Verdict verdict = each.standings[i].verdict;
    const bool ok = verdict != Verdict::fails;
    entry["verdicts"].push_back({{"verdict", name(verdict)},
                                 {"ok", ok},
                                 {"cause", or_null(remark(environment, each, i))},
                                 {"remedies", ok ? Strings() : remedies(environment, each, i)}});
  }
  for (const File& file : each.loaded.files) {
    json verdicts = json::array();
    for (const Judgement& judgement : file.judgements)
      verdicts.push_back(name(judgement.verdict));
    entry["files"].push_back({{"path", file.path}, {"verdicts", verdicts}});
  }
  return entry;
}

json paths_of(const std::vector<const File*>& files) {
  json paths = json::array();
  for (const File* file : files)
    paths.push_back(file->path);
  return paths;
}

json document_for(const Survey& survey) {
  json unread = describe(survey.unread);
  for (size_t i = 0; i < unread.size(); ++i)
    unread[i]["likely_code"] = survey.unread[i].likely_code;
  return {{"schema", 1}, {"errors", describe(survey.errors)}, {"unread", std::move(unread)}};
}

} // namespace

void print_machine_json(const Gpus& gpus) {
  std::map<std::string, json> machines;
  for (const Gpu& gpu : gpus) {
    json& machine = machines[gpu.driver.str()];
    machine["schema"] = 1;
    machine["driver"] = describe(gpu.driver);
    machine["gpus"].push_back(describe(gpu));
  }
  for (const auto& [driver, machine] : machines)
    print(machine);
}

void print_survey_json(const Survey& survey) {
  json document = document_for(survey);
  document["files"] = json::array();
  for (const File& file : survey.files)
    document["files"].push_back(describe(survey, file));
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
  print(document);
}

void print_coverage_json(const Coverage& coverage) {
  json document = document_for(coverage.survey);
  for (const Reach& reach : coverage.gpus)
    document["gpus"].push_back({{"capability", dotted(reach.gpu.capability)},
                                {"generation", or_null(facts(reach.gpu.capability).generation)},
                                {"verdict", name(reach.verdict)},
                                {"driver", or_null(reach.driver)},
                                {"failing", paths_of(reach.failing)},
                                {"partial", paths_of(reach.partial)},
                                {"incomplete", paths_of(reach.incomplete)}});
  document["sizes"] = json::array();
  for (const auto& [code, size] : coverage.sizes) {
    json& entry = document["sizes"].emplace_back(describe(code));
    entry["bytes"] = size.stored;
    entry["unpacked"] = size.unpacked;
  }
  document["without_code"] = coverage.survey.without_code;
  document["notes"] = exclusion_notes(coverage.survey);
  document["exit_code"] = coverage.exit_code();
  print(document);
}

void print_environment_json(const Environment& environment) {
  json document = document_for(environment.survey);
  document["prefix"] = environment.layout.prefix.string();
  document["leftovers"] = json::array();
  for (const Package& package : environment.leftovers)
    document["leftovers"].push_back({{"name", package.name}, {"version", package.version}});
  document["gpus"] = describe(environment.survey.gpus);
  document["packages"] = json::array();
  for (const Installed& each : environment.packages)
    document["packages"].push_back(describe(environment, each));
  document["notes"] = notes(environment);
  document["exit_code"] = environment.exit_code();
  print(document);
}

} // namespace cuda_arch
