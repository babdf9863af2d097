#include "report/json.hpp"

#include <cstdio>

namespace cuda_arch {
namespace {

json paths_and_causes(const std::vector<Unreadable>& files) {
  json all = json::array();
  for (const Unreadable& file : files)
    all.push_back({{"path", file.path}, {"cause", file.cause}});
  return all;
}

} // namespace

// As ASCII, which escapes the control characters above 127 too.
std::string json_text(const json& document) {
  return document.dump(1, ' ', true, json::error_handler_t::replace);
}

void print_json(const json& document) {
  std::puts(json_text(document).c_str());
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

json describe(const Gpus& gpus) {
  json all = json::array();
  for (const Gpu& gpu : gpus)
    all.emplace_back(describe(gpu))["driver"] = describe(gpu.driver);
  return all;
}

json describe(const Code& code) {
  return {{"kind", name(code.kind)}, {"arch", code.target()}};
}

json describe(const List& list) {
  json codes = json::array();
  for (const Code& code : list)
    codes.push_back(describe(code));
  return codes;
}

json document_for(const Survey& survey) {
  json unread = paths_and_causes(survey.unread);
  for (size_t i = 0; i < unread.size(); ++i)
    unread[i]["likely_code"] = survey.unread[i].likely_code;
  return {
      {"schema", 1}, {"errors", paths_and_causes(survey.errors)}, {"unread", std::move(unread)}};
}

} // namespace cuda_arch
