#include "binary/cpu.hpp"

#include <map>

#include "base/source.hpp"

namespace cuda_arch {

std::string cpu_of(Text head) {
  static const std::map<uint16_t, std::string> elf{{21, "POWER"}, {62, kIntel}, {183, kArm}};
  static const std::map<uint16_t, std::string> coff{{0x8664, kIntel}, {0xAA64, kArm}};
  if (head.size() < 64)
    return {};
  const bool is_elf = starts_with(head, "\177ELF");
  uint64_t offset = is_elf ? 18 : 0;
  if (starts_with(head, "MZ"))
    offset = uint64_t{field<uint32_t>(head, 0x3C)} + 4;
  if (offset + 2 > head.size())
    return {};
  const std::map<uint16_t, std::string>& names = is_elf ? elf : coff;
  const auto found = names.find(field<uint16_t>(head, offset));
  return found == names.end() ? "" : found->second;
}

std::string own_cpu() {
#if defined(__x86_64__)
  return kIntel;
#elif defined(__aarch64__)
  return kArm;
#else
  return {};
#endif
}

} // namespace cuda_arch
