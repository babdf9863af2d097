// The kind and target of a piece of device code. A capability is a number here: 86 for 8.6.
#pragma once

#include <tuple>

#include "base/text.hpp"

namespace cuda_arch {

enum class Kind { sass, ptx, lto, tile, other };
// In the order in which a driver prefers them.
enum class Variant { plain, family, specific };

struct Code {
  Kind kind = Kind::other;
  int capability = 0;
  Variant variant = Variant::plain;

  // Reads a target such as 90a.
  static std::optional<Code> parse(Kind kind, Text target);
  std::string target() const;
  // As nvcc has it: sm_90a, compute_80.
  std::string str() const;
  bool operator<(const Code& other) const {
    return std::tie(kind, capability, variant) <
           std::tie(other.kind, other.capability, other.variant);
  }
  bool operator==(const Code& other) const { return !(*this < other) && !(other < *this); }
};

const char* name(Kind kind);
// 86 becomes 8.6.
std::string dotted(int capability);

} // namespace cuda_arch
