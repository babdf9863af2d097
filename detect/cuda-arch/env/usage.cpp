#include "env/usage.hpp"

namespace cuda_arch {

Usage::Usage(const Packages& packages, const std::vector<Loaded>& loaded, const Links& links) {
  std::multimap<Text, std::string> owners;
  for (const Package& package : packages) {
    by_name.emplace(canonical_name(package.name), &package);
    for (const auto& [name, path] : package.libraries)
      if (!package.overwritten.count(path))
        owners.emplace(path, canonical_name(package.name));
  }
  for (size_t i = 0; i < packages.size(); ++i) {
    const Package& package = packages[i];
    Strings own;
    for (const auto& [name, path] : package.libraries)
      if (!loaded[i].passed_over.count(path))
        own.push_back(path);
    std::set<std::string>& names = linked[&package];
    for (const std::string& path : links.closure(own).paths)
      for (auto [owner, end] = owners.equal_range(path); owner != end; ++owner)
        if (!package.files.count(path))
          names.insert(owner->second);
  }
}

std::set<std::string> Usage::used_by(const std::vector<const Package*>& users) const {
  using Use = std::pair<std::string, std::string>; // a name, and one of its extras or none
  std::set<Use> uses;
  std::vector<Use> left;
  const auto add = [&](const Use& use) {
    if (uses.insert(use).second)
      left.push_back(use);
  };
  const auto require = [&](const Requirement& requirement) {
    add({requirement.name, ""});
    for (const std::string& extra : requirement.extras)
      add({requirement.name, extra});
  };
  for (const Package* user : users) {
    std::for_each(user->needs.begin(), user->needs.end(), require);
    for (const std::string& name : linked_by(*user))
      add({name, ""});
  }

  std::set<std::string> names;
  while (!left.empty()) {
    const Use use = std::move(left.back());
    left.pop_back();
    names.insert(use.first);
    if (const auto found = by_name.find(use.first); found != by_name.end())
      for (const Requirement& requirement : found->second->needs)
        if (requirement.extra == use.second)
          require(requirement);
  }
  return names;
}

} // namespace cuda_arch
