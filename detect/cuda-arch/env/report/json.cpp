// The JSON of `env`.

#include "report/json.hpp"
#include "env/report/advice.hpp"
#include "env/report/report.hpp"

namespace cuda_arch {
namespace {

json package_entry(const Environment& environment, const Installed& each) {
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

} // namespace

void print_environment_json(const Environment& environment) {
  json document = document_for(environment.survey);
  document["prefix"] = environment.layout.prefix.string();
  document["leftovers"] = json::array();
  for (const Package& package : environment.leftovers)
    document["leftovers"].push_back({{"name", package.name}, {"version", package.version}});
  document["gpus"] = describe(environment.survey.gpus);
  document["packages"] = json::array();
  for (const Installed& each : environment.packages)
    document["packages"].push_back(package_entry(environment, each));
  document["notes"] = notes(environment);
  document["exit_code"] = environment.exit_code();
  print_json(document);
}

} // namespace cuda_arch
