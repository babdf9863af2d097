#include "verdict/explain.hpp"

#include <algorithm>
#include <cstdlib>
#include <cxxabi.h>

namespace cuda_arch {
namespace {

// Sorts fatbins by their lists, the commonest first, without those that are seen not to matter.
std::vector<Members> by_list(Opener& opener, const Members& cases) {
  std::map<List, Members> lists;
  size_t kept = 0;
  for (const Case* each : cases) {
    Members& members = lists[list_of(*each->fatbin)];
    if ((kept >= kExplained && !members.empty()) || opener.matters(*each->fatbin)) {
      members.push_back(each);
      ++kept;
    }
  }
  std::vector<Members> sorted;
  for (auto& [list, members] : lists)
    if (!members.empty())
      sorted.push_back(std::move(members));
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const Members& a, const Members& b) { return a.size() > b.size(); });
  return sorted;
}

Group group_of(const Members& members) {
  return {list_of(*members.front()->fatbin), members.size(),
          static_cast<size_t>(std::count_if(members.begin(), members.end(), is_needed))};
}

void add_example(Opener& opener, Problem& problem, const Fatbin& fatbin) {
  const Contents& inside = opener.contents(fatbin);
  if (!problem.toolkit)
    problem.toolkit = inside.toolkit;
  for (const Image& image : fatbin.images) // only a cubin names its toolkit
    if (!problem.toolkit && image.code.kind == Kind::ptx)
      problem.toolkit = cuda_for_isa(image.version);
  for (const std::string& kernel : inside.kernels)
    if (problem.kernels.size() < 3)
      add_once(problem.kernels, demangle(kernel));
  if (const std::string from = opener.origin(fatbin); !from.empty())
    add_once(problem.origins, from);
}

} // namespace

std::string demangle(const std::string& symbol) {
  // Under separable compilation a static kernel's name gets a prefix.
  const size_t start = starts_with(symbol, "__nv_static_") ? symbol.find("__Z", 12) + 1 : 0;
  std::string mangled = symbol.substr(start);
  if (!starts_with(mangled, "_Z")) // or a kernel named "f" would become "float"
    return mangled;
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? std::string(plain.get()) : std::move(mangled);
}

Problem explain(Opener& opener, Outcome reason, const Members& cases) {
  Problem problem;
  problem.reason = reason;
  const bool any_needed = std::any_of(cases.begin(), cases.end(), is_needed);
  size_t examples = 0;
  for (const Members& members : by_list(opener, cases)) {
    problem.groups.push_back(group_of(members));
    problem.fatbins += members.size();
    for (const Case* each : members) {
      problem.driver = std::max(problem.driver, each->ruling.driver);
      problem.concatenated =
          problem.concatenated || (each->ruling.image && each->ruling.image->is_concatenated());
      if (each->needed == any_needed && examples < kExplained && opener.matters(*each->fatbin)) {
        add_example(opener, problem, *each->fatbin);
        ++examples;
      }
    }
  }
  return problem;
}

Groups groups_of(Opener& opener, const Members& cases) {
  Groups groups;
  for (const Members& members : by_list(opener, cases))
    groups.push_back(group_of(members));
  return groups;
}

} // namespace cuda_arch
