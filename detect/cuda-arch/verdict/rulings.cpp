#include "verdict/rulings.hpp"

#include <algorithm>

#include "verdict/separable.hpp"
#include "verdict/vendor.hpp"

namespace cuda_arch {
namespace {

bool has_compressed_sass(const Fatbin& fatbin) {
  return std::none_of(fatbin.images.begin(), fatbin.images.end(), [](const Image& image) {
    return image.code.kind == Kind::sass && image.compression == Compression::none;
  });
}

// `cases` are in the order of linking.
void mark_needed(Cases& cases, const Gpu& gpu, const Binary& binary, Opener& opener) {
  if (is_nvidias(binary.path) || !opener.any_that_matters(cases, fails) ||
      !opener.any_that_matters(cases, passes))
    return;
  std::vector<Part> parts;
  std::vector<Case*> sources;
  // The first of each kind that has kernels answers for those that follow it.
  std::map<std::tuple<List, bool, bool>, bool> is_vendors;
  for (Case& each : cases) {
    Part part{list_of(*each.fatbin), passes(each.ruling.outcome),
              has_compressed_sass(*each.fatbin)};
    const std::tuple kind(part.list, part.loads, part.compressed);
    if (!is_vendors.count(kind)) {
      if (!opener.matters(*each.fatbin))
        continue;
      const Strings& kernels = opener.contents(*each.fatbin).kernels;
      is_vendors[kind] = std::any_of(kernels.begin(), kernels.end(), is_nvidias_kernel);
    }
    part.nvidias = is_vendors[kind];
    parts.push_back(std::move(part));
    sources.push_back(&each);
  }
  for (const size_t index : needed_parts(parts, gpu.capability))
    sources[index]->needed = true;
}

} // namespace

Cases cases_on(const Gpu& gpu, const Binary& binary, Opener& opener) {
  const ToolkitOf toolkit_of = [&](const Image& image) { return opener.toolkit(image); };
  std::map<Role, Cases> by_role;
  for (const Fatbin& fatbin : binary.fatbins)
    by_role[fatbin.role].push_back({&fatbin, rule(fatbin.images, gpu, toolkit_of)});

  Cases cases = separable(opener, by_role[Role::linked], by_role[Role::piece], gpu);
  // Separately compiled code stands where the device linker's does, or else first.
  const Cases& whole = by_role[Role::whole];
  const Cases& linked = by_role[Role::linked];
  const auto later = std::find_if(whole.begin(), whole.end(), [&](const Case& each) {
    return linked.empty() || each.fatbin > linked.front().fatbin;
  });
  cases.insert(cases.begin(), whole.begin(), later);
  cases.insert(cases.end(), later, whole.end());
  mark_needed(cases, gpu, binary, opener);
  cases.insert(cases.end(), by_role[Role::data].begin(), by_role[Role::data].end());
  return cases;
}

} // namespace cuda_arch
