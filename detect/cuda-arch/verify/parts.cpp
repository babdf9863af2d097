#include "verify/parts.hpp"

namespace cuda_arch {
namespace {

// Its images' kinds and sizes, and the start of the first, where a cubin has its kernels' names.
std::string fingerprint(const Fatbin& fatbin) {
  std::string text;
  for (const Image& image : fatbin.images)
    text += image.code.str() + " " + std::to_string(image.payload.size()) + " ";
  if (!fatbin.images.empty())
    text += std::to_string(std::hash<std::string>()(fatbin.images[0].payload.peek(0, 4096)));
  return text;
}

} // namespace

void with_binary(const std::string& path, const std::function<void(const Binary&)>& found) {
  Visitor visitor;
  visitor.found = found;
  visitor.failed = [](auto&&...) {};
  visitor.unread = [](auto&&...) {};
  visitor.replaced = [](auto&&...) {};
  try {
    scan(path, Source::open(path), false, visitor);
  } catch (const Error&) { // as for a library behind a condition, which was not built
    return;
  }
}

void add_parts(Parts& parts, const std::string& path) {
  with_binary(path, [&](const Binary& binary) {
    for (const Fatbin& fatbin : binary.fatbins)
      parts.emplace(fingerprint(fatbin), fatbin.member);
  });
}

Binary without_parts(const Binary& binary, const Parts& parts) {
  Binary rest = binary;
  if (parts.empty())
    return rest;
  rest.fatbins.clear();
  std::map<std::string, size_t> seen;
  for (const Fatbin& fatbin : binary.fatbins)
    if (const std::string key = fingerprint(fatbin); ++seen[key] > parts.count(key))
      rest.fatbins.push_back(fatbin);
  return rest;
}

Strings members_among(const Fatbins& fatbins, const Parts& parts) {
  std::set<std::string> members;
  for (const Fatbin& fatbin : fatbins)
    if (const auto found = parts.find(fingerprint(fatbin)); found != parts.end())
      members.insert(found->second);
  return {members.begin(), members.end()};
}

} // namespace cuda_arch
