#include "verdict/cases.hpp"

#include <algorithm>

#include "binary/host.hpp"
#include "verdict/vendor.hpp"

namespace cuda_arch {

List list_of(const Fatbin& fatbin) {
  List list;
  for (const Image& image : fatbin.images)
    list.insert(image.code);
  return list;
}

Version Opener::toolkit(const Image& image) {
  const auto [known, is_new] =
      toolkits.try_emplace({image.code, image.version, image.compression, image.is_concatenated()});
  if (is_new)
    known->second = read_contents(image).toolkit;
  return known->second;
}

const Contents& Opener::contents(const Fatbin& fatbin) {
  auto known = opened.find(&fatbin);
  if (known == opened.end())
    known = opened.emplace(&fatbin, read_contents(fatbin)).first;
  return known->second;
}

bool Opener::matters(const Fatbin& fatbin) {
  const Contents& inside = contents(fatbin);
  if (fatbin.role == Role::piece)
    return !inside.device_runtime && (inside.exports || !inside.kernels.empty());
  if (fatbin.role == Role::data)
    return !inside.device_runtime &&
           !std::all_of(inside.kernels.begin(), inside.kernels.end(), is_profilers_kernel);
  return !inside.kernels.empty();
}

std::string Opener::origin(const Fatbin& fatbin) {
  if (binary.format != Format::elf || fatbin.role == Role::data)
    return fatbin.member;
  if (!origins)
    origins = elf_origins(binary.source);
  return (*origins)[fatbin.address];
}

bool Opener::any_that_matters(const Cases& cases, bool (*test)(Outcome)) {
  return std::any_of(cases.begin(), cases.end(), [&](const Case& each) {
    return test(each.ruling.outcome) && matters(*each.fatbin);
  });
}

} // namespace cuda_arch
