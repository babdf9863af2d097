#include "verdict/rule.hpp"

#include <array>

#include "gpu/table.hpp"

namespace cuda_arch {
namespace {

bool is_older(const Driver& driver, Version cuda) {
  return driver.cuda && !driver.at_least && driver.cuda < cuda;
}

// SASS over PTX, then the highest, then a over f over plain.
const Image* best(const std::vector<Image>& images, int capability) {
  const auto rank = [](const Code& code) {
    return std::tuple(code.kind == Kind::sass, code.capability, code.variant);
  };
  const Image* found = nullptr;
  for (const Image& image : images)
    if (image.code.kind != Kind::lto && fits(image.code, capability) &&
        (!found || rank(found->code) < rank(image.code)))
      found = &image;
  return found;
}

// Desktop SASS that a Tegra part is reported to load.
const Image* borrowed(const std::vector<Image>& images, const Gpu& gpu,
                      const ToolkitOf& toolkit_of) {
  const Version from = facts(gpu.capability).desktop_sass_from;
  for (const Image& image : images) {
    const int capability = image.code.capability;
    if (from && image.code.kind == Kind::sass && capability / 10 == gpu.capability / 10 &&
        capability < gpu.capability && !facts(capability).tegra &&
        (gpu.driver.cuda >= from || toolkit_of(image) >= from))
      return &image;
  }
  return nullptr;
}

bool is_compiled_by_driver(const Image& image) {
  return image.code.kind == Kind::ptx || image.code.kind == Kind::tile;
}

Version toolkit_behind(const Image& image, const ToolkitOf& toolkit_of) {
  if (image.code.kind == Kind::ptx)
    return cuda_for_isa(image.version);
  return image.code.kind == Kind::tile ? image.version : toolkit_of(image);
}

// The first driver that unpacks the image. A driver for 13.0 does not read concatenated ones; until
// it is known which first does, that of their own toolkit is asked for.
Version driver_to_unpack(const Image& image, Version toolkit) {
  if (image.is_concatenated())
    return toolkit;
  return image.compression == Compression::zstd ? since().compressed_code : Version();
}

Ruling rule_on(const Image& image, const Driver& driver, const ToolkitOf& toolkit_of) {
  const bool is_ptx = is_compiled_by_driver(image);
  if (!driver.cuda)
    return {is_ptx ? Outcome::ptx : Outcome::sass, &image, {}};

  const Version toolkit = toolkit_behind(image, toolkit_of);
  Version needed = shortfall(driver, toolkit);
  if (const Version unpacks = driver_to_unpack(image, toolkit); is_older(driver, unpacks))
    needed = std::max(needed, unpacks);
  if (needed)
    return {Outcome::driver_too_old, &image, is_ptx ? std::max(needed, toolkit) : needed};
  if (is_ptx && is_older(driver, toolkit))
    return {Outcome::ptx_too_new, &image, toolkit};
  return {is_ptx ? Outcome::ptx : Outcome::sass, &image, {}};
}

} // namespace

const char* name(Outcome outcome) {
  constexpr std::array names{"sass",          "ptx",         "unverified",
                             "not-covered",   "ptx-too-new", "driver-too-old",
                             "driver-too-new"};
  return names.at(static_cast<size_t>(outcome));
}

Version first_driver(Version toolkit) {
  return toolkit >= since().minor_compatibility ? Version{toolkit.major, 0} : toolkit;
}

Version shortfall(const Driver& driver, Version toolkit) {
  if (!is_older(driver, toolkit))
    return {};
  const Version needed = first_driver(toolkit);
  if (driver.cuda < needed)
    return needed;
  return driver.later_minors_need().empty() ? Version() : toolkit;
}

bool fits(const Code& code, int capability) {
  if (code.kind == Kind::other || code.capability > capability)
    return false;
  if (code.capability == capability || (code.kind != Kind::sass && code.variant == Variant::plain))
    return true;
  if (code.variant == Variant::specific)
    return false;
  const Capability& own = facts(code.capability);
  const Capability& gpu = facts(capability);
  if (code.variant == Variant::family && own.family && gpu.family)
    return own.family == gpu.family;
  return code.capability / 10 == capability / 10 && !own.tegra && !gpu.tegra;
}

Ruling rule(const std::vector<Image>& images, const Gpu& gpu, const ToolkitOf& toolkit_of) {
  const bool dropped = dropped_by_driver(gpu);
  if (dropped && !facts(gpu.capability).last_driver_unverified)
    return {Outcome::driver_too_new, nullptr, {}};

  const Image* image = best(images, gpu.capability);
  const Ruling ruling = image ? rule_on(*image, gpu.driver, toolkit_of) : Ruling();
  if (passes(ruling.outcome))
    return dropped ? Ruling{Outcome::unverified, image, {}} : ruling;
  if (const Image* desktop = borrowed(images, gpu, toolkit_of)) {
    const Ruling second = rule_on(*desktop, gpu.driver, toolkit_of);
    return passes(second.outcome) ? Ruling{Outcome::unverified, desktop, {}} : second;
  }
  return ruling;
}

Version driver_needed(const Image& image, const ToolkitOf& toolkit_of) {
  if (image.code.kind == Kind::lto)
    return {};
  const Version toolkit = toolkit_behind(image, toolkit_of);
  return std::max(is_compiled_by_driver(image) ? toolkit : first_driver(toolkit),
                  driver_to_unpack(image, toolkit));
}

bool predates(const Gpu& gpu) {
  return !gpu.detected && is_older(gpu.driver, facts(gpu.capability).first);
}

bool dropped_by_driver(const Gpu& gpu) {
  // A driver that reports a GPU supports it. Its number counts, as cuda-compat raises its version.
  const Capability& capability = facts(gpu.capability);
  if (!capability.last_driver_cuda || capability.tegra || gpu.detected)
    return false;
  const Driver& driver = gpu.driver;
  return (driver.version.empty() ? driver : Driver::numbered(driver.version)).cuda >
         capability.last_driver_cuda;
}

std::vector<Version> suitable_toolkits(const Gpu& gpu) {
  const Capability& capability = facts(gpu.capability);
  std::vector<Version> suitable;
  for (const auto& [version, toolkit] : toolkits())
    if (capability.first && version >= capability.first && !toolkit.driver_only &&
        (!capability.last || capability.last >= version) && !shortfall(gpu.driver, version))
      suitable.push_back(version);
  return suitable;
}

Version cuda_for_isa(Version isa) {
  for (const auto& [version, toolkit] : toolkits())
    if (toolkit.ptx_isa >= isa)
      return version;
  // Past the table, the two numbers are taken to go on rising together.
  const auto& [newest, toolkit] = *toolkits().rbegin();
  const int majors = isa.major - toolkit.ptx_isa.major;
  return {newest.major + majors,
          majors ? isa.minor : newest.minor + isa.minor - toolkit.ptx_isa.minor};
}

} // namespace cuda_arch
