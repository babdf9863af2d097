#include "env/known.hpp"

#include <nlohmann/json.hpp>

#include "base/glob.hpp"
#include "env/metadata.hpp"

namespace cuda_arch {
namespace {

using nlohmann::json;

using Names = std::map<std::string, std::string>;

Build read_build(const json& entry) {
  Build build;
  const auto install = entry.at("install").get<std::string>();
  build.name = before(install, "==");
  build.version = after(install, "==");
  build.cuda = Version::parse(entry.at("cuda").get<std::string>());
  if (const Strings python = entry.value("python", Strings()); !python.empty()) {
    build.first_python = Version::parse(python.front());
    build.last_python = Version::parse(python.back());
  }
  build.sass = entry.at("sass").get<std::vector<int>>();
  build.companions = entry.value("companions", Names());
  return build;
}

Known read_entry(const json& entry) {
  Known package;
  package.names = entry.at("names").get<Strings>();
  package.main = entry.value("main", Strings());
  package.one_list = entry.value("one_list", false);
  package.optional = entry.value("optional", false);
  package.nvidia = entry.value("nvidia", false);
  package.serves = entry.value("serves", false);
  package.uses_nvrtc = entry.value("uses_nvrtc", false);
  package.minimum = entry.value("minimum", 0);
  package.cuda_file = entry.value("cuda_file", "");
  package.per_cuda = entry.value("per_cuda", "");
  package.per_cuda_variable = entry.value("per_cuda_variable", "");
  package.setting = entry.value("setting", "");
  package.setting_for_dependents = entry.value("setting_for_dependents", false);
  package.page = entry.value("page", "");
  for (const auto& [major, name] : entry.value("majors", Names()))
    package.majors[std::stoi(major)] = name;
  package.brings = entry.value("brings", Strings());
  for (const json& build : entry.value("builds", json::array()))
    package.builds.push_back(read_build(build));
  package.split = entry.value("split", Strings());
  package.providers = entry.value("providers", Names());
  return package;
}

const std::vector<Known>& known_packages() {
  static const std::vector<Known> table = [] {
    std::vector<Known> all;
    for (const json& entry : json::parse(kPackagesJson))
      all.push_back(read_entry(entry));
    return all;
  }();
  return table;
}

} // namespace

bool Known::is_main(Text path) const {
  const size_t slash = path.rfind('/');
  const Text with_folder = path.substr(path.substr(0, slash).rfind('/') + 1);
  return std::any_of(main.begin(), main.end(), [&](const std::string& pattern) {
    return matches(pattern, contains(pattern, "/") ? with_folder : path.substr(slash + 1));
  });
}

const Known& known(Text name) {
  static const Known nothing;
  const std::string wanted = canonical_name(name);
  for (const Known& package : known_packages())
    if (matches_any(package.names, wanted))
      return package;
  return nothing;
}

std::string provider_of(Text library, int cuda_major) {
  constexpr int kListed = 13;
  for (const Known& package : known_packages()) {
    const auto found = package.providers.find(std::string(before(library, ".so.")));
    if (found == package.providers.end() || cuda_major < 11 || cuda_major > kListed)
      continue;
    return cuda_major == kListed
               ? found->second
               : std::string(before(found->second, "-cu13")) + "-cu" + std::to_string(cuda_major);
  }
  return {};
}

// Those are the ones that have kept a suffix.
bool collides_across_majors(Text name) {
  const std::string latest = std::string(name.substr(0, name.rfind("-cu"))) + "-cu13";
  for (const Known& package : known_packages())
    for (const auto& [library, provider] : package.providers)
      if (provider == latest)
        return true;
  return false;
}

bool is_split(Text library) {
  return std::any_of(known_packages().begin(), known_packages().end(),
                     [&](const Known& package) { return matches_any(package.split, library); });
}

} // namespace cuda_arch
