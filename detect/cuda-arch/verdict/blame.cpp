#include "verdict/blame.hpp"

#include <algorithm>

#include "verdict/explain.hpp"
#include "verdict/rulings.hpp"

namespace cuda_arch {
namespace {

bool is_separable(const Fatbin& fatbin) {
  return fatbin.role == Role::piece || fatbin.role == Role::linked;
}

// Code that the file needs is likelier to have been asked for than what is spare.
bool has_weaker_claim(const Case* one, const Case* other) {
  return std::pair(one->needed, one->ruling.outcome) <
         std::pair(other->needed, other->ruling.outcome);
}

} // namespace

Suspect::Suspect(Binary subject, const Gpu& gpu)
    : binary(std::move(subject)), opener(binary), cases(cases_on(gpu, binary, opener)) {}

bool Suspect::is_refused() {
  return opener.any_that_matters(cases, fails) &&
         (!opener.any_that_matters(cases, passes) ||
          std::any_of(cases.begin(), cases.end(), [](const Case& each) { return each.needed; }));
}

Strings Suspect::matches(const Fatbin& fatbin, const Sought& sought) {
  auto known = kernels.find(&fatbin);
  if (known == kernels.end())
    known = kernels.emplace(&fatbin, read_contents(fatbin, SIZE_MAX).kernels).first;
  Strings found;
  for (const std::string& name : known->second)
    if (sought.is_cut ? starts_with(name, sought.kernel) : name == sought.kernel)
      found.push_back(name);
  return found;
}

bool Suspect::could_be(const Fatbin& fatbin, const Sought& sought) {
  if (!sought.kernel.empty())
    return !matches(fatbin, sought).empty();
  return (fatbin.role == Role::data || !sought.as_data) && opener.matters(fatbin);
}

Members Suspect::failing_kernels(const Sought& sought) {
  Members members;
  for (const Case& each : cases)
    if (fails(each.ruling.outcome) && could_be(*each.fatbin, sought))
      members.push_back(&each);
  return members.empty() ? failing_with_link(sought) : members;
}

Members Suspect::failing_variables() {
  Members members;
  for (const Case& each : cases)
    if (fails(each.ruling.outcome) && each.fatbin->role != Role::data &&
        opener.contents(*each.fatbin).has_variables)
      members.push_back(&each);
  return members;
}

// A kernel of separately compiled code is lost along with the piece that fails their link.
Members Suspect::failing_with_link(const Sought& sought) {
  Members members;
  for (const Case& each : cases)
    if (fails(each.ruling.outcome) && is_separable(*each.fatbin) && opener.matters(*each.fatbin))
      members.push_back(&each);
  const auto has_it = [&](const Fatbin& fatbin) {
    return is_separable(fatbin) && could_be(fatbin, sought);
  };
  if (!members.empty() && std::none_of(binary.fatbins.begin(), binary.fatbins.end(), has_it))
    members.clear();
  return members;
}

Blame Suspect::blame(const Members& members, const Sought& sought) {
  Blame found;
  found.list = list_of(*members.front()->fatbin);
  if (!sought.kernel.empty())
    for (const Case* each : members)
      for (std::string& name : matches(*each->fatbin, sought))
        found.kernels.insert(std::move(name));
  return found;
}

std::optional<Blame> Suspect::failing(const Sought& sought) {
  Members members = sought.is_variable ? failing_variables() : Members();
  if (members.empty())
    members = failing_kernels(sought);
  // The runtime of CUDA 12 asks in the same way for a kernel and for a variable.
  if (members.empty() && sought.kernel.empty() && !sought.as_data)
    members = failing_variables();
  if (members.empty())
    return std::nullopt;
  const Outcome reason =
      (*std::max_element(members.begin(), members.end(), has_weaker_claim))->ruling.outcome;
  const auto has_other_reason = [&](const Case* each) { return each->ruling.outcome != reason; };
  members.erase(std::remove_if(members.begin(), members.end(), has_other_reason), members.end());
  Blame found = blame(members, sought);
  Problem problem = explain(opener, reason, members);
  if (problem.groups.empty()) { // it has passed over fatbins without kernels
    problem.groups = {{found.list, members.size(), 0}};
    problem.driver = members.front()->ruling.driver;
  }
  found.problem = std::move(problem);
  return found;
}

std::optional<Blame> Suspect::loading(const Sought& sought) {
  for (const bool needs_jit : {true, false})
    for (const Case& each : cases)
      if (passes(each.ruling.outcome) && (each.ruling.outcome == Outcome::ptx) == needs_jit &&
          could_be(*each.fatbin, sought)) {
        Blame found = blame({&each}, sought);
        found.needs_jit = needs_jit;
        return found;
      }
  return std::nullopt;
}

} // namespace cuda_arch
