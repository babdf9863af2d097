#include "base/code.hpp"

#include <array>

namespace cuda_arch {

std::optional<Code> Code::parse(Kind kind, Text target) {
  Variant variant = Variant::plain;
  if (ends_with(target, "a") || ends_with(target, "f")) {
    variant = target.back() == 'a' ? Variant::specific : Variant::family;
    target.remove_suffix(1);
  }
  const std::optional<int> capability = to_number(target);
  if (!capability)
    return std::nullopt;
  return Code{kind, *capability, variant};
}

std::string Code::target() const {
  constexpr std::array suffixes{"", "f", "a"};
  return std::to_string(capability) + suffixes.at(static_cast<size_t>(variant));
}

std::string Code::str() const {
  constexpr std::array prefixes{"sm_", "compute_", "lto_", "tile_", "other_"};
  return prefixes.at(static_cast<size_t>(kind)) + target();
}

const char* name(Kind kind) {
  constexpr std::array names{"sass", "ptx", "lto", "tile", "other"};
  return names.at(static_cast<size_t>(kind));
}

std::string dotted(int capability) {
  return Version{capability / 10, capability % 10}.str();
}

} // namespace cuda_arch
