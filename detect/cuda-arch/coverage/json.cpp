// The JSON of `coverage`.

#include "report/json.hpp"
#include "coverage/report.hpp"
#include "gpu/table.hpp"
#include "report/advice.hpp"

namespace cuda_arch {
namespace {

json paths_of(const std::vector<const File*>& files) {
  json paths = json::array();
  for (const File* file : files)
    paths.push_back(file->path);
  return paths;
}

} // namespace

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
  print_json(document);
}

} // namespace cuda_arch
