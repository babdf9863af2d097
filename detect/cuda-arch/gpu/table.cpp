#include "gpu/table.hpp"

#include <nlohmann/json.hpp>

#include "base/system.hpp"

namespace cuda_arch {
namespace {

using nlohmann::json;

Version version_at(const json& object, const char* key) {
  return Version::parse(object.value(key, ""));
}

int number_of(Text capability) {
  const Version version = Version::parse(capability);
  return version.major * 10 + version.minor;
}

Capability capability_from(const json& entry) {
  Capability capability;
  capability.generation = entry.value("generation", "");
  capability.tegra = entry.at("tegra");
  capability.torch = entry.value("torch", true);
  capability.first = version_at(entry, "first");
  capability.last = version_at(entry, "last");
  if (entry.contains("last_driver")) {
    capability.last_driver_branch = entry["last_driver"].value("branch", "");
    capability.last_driver_cuda = version_at(entry["last_driver"], "cuda");
    capability.last_driver_unverified =
        entry.contains("unverified") && contains(entry["unverified"].dump(), "last_driver");
  }
  capability.family = number_of(entry.value("family", ""));
  capability.builds_as = number_of(entry.value("builds_as", ""));
  capability.formerly = number_of(entry.value("formerly", ""));
  capability.desktop_sass_from = version_at(entry, "desktop_sass_from");
  const json upgrades = entry.value("upgrades", json::object());
  for (const auto& [driver, package] : upgrades.items())
    capability.upgrades[Version::parse(after(driver, " "))] =
        Version::parse(package.get<std::string>());
  return capability;
}

struct Table {
  Since since;
  std::map<int, Capability> capabilities;
  std::map<Version, Toolkit> toolkits;
};

const Table& table() {
  static const Table parsed = [] {
    const json document = json::parse(kCompatibilityJson);
    Table all;
    all.since = {version_at(document.at("since"), "minor_compatibility"),
                 version_at(document.at("since"), "compressed_code")};
    for (const auto& [key, entry] : document.at("capabilities").items())
      all.capabilities[number_of(key)] = capability_from(entry);
    for (const auto& [key, entry] : document.at("toolkits").items())
      all.toolkits[Version::parse(key)] = {
          version_at(entry, "ptx_isa"), std::stoi(entry.value("driver", "")),
          entry.contains("driver_only"), entry.value("later_minors_need", ""),
          entry.value("later_minors_need_on_windows", "")};
    return all;
  }();
  return parsed;
}

} // namespace

const Since& since() {
  return table().since;
}

const Capability& facts(int capability) {
  static const Capability unknown;
  const auto found = table().capabilities.find(capability);
  return found == table().capabilities.end() ? unknown : found->second;
}

const std::map<int, Capability>& all_facts() {
  return table().capabilities;
}

const std::map<Version, Toolkit>& toolkits() {
  return table().toolkits;
}

std::string fix_for(const std::string& cause) {
  const json entry = json::parse(kAdviceJson).value(cause, json::object());
  if (system::kWindows && entry.contains("windows"))
    return entry.value("windows", "");
  const std::string fix = replace_all(entry.value("fix", ""), "\n", " ");
  return entry.contains("command") ? fix + " `" + entry.value("command", "") + "`" : fix;
}

const std::vector<Product>& products() {
  static const std::vector<Product> parsed = [] {
    const json document = json::parse(kNamesJson);
    std::vector<Product> all;
    for (const auto& [name, capabilities] : document.at("names").items()) {
      all.push_back({name, {}});
      for (const json& capability : capabilities)
        all.back().capabilities.push_back(number_of(capability.get<std::string>()));
    }
    return all;
  }();
  return parsed;
}

} // namespace cuda_arch
