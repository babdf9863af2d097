#include "binary/runtime.hpp"

#include <array>

#include "binary/elf.hpp"
#include "binary/host.hpp"
#include "binary/loader.hpp"

namespace cuda_arch {
namespace {

using namespace std::string_view_literals;

// libcudart.so.13, libcudart.so.11.0, a wheel's libcudart-9335f6a2.so.12, cudart64_110.dll.
Version runtime_in_name(Text path) {
  const std::string name = lower(path.substr(path.find_last_of("/\\(") + 1));
  if (starts_with(name, "cudart64_")) {
    const int number = to_number(before(after(name, "_"), ".")).value_or(0);
    return number < 50 ? Version{number, 0} : Version{number / 10, number % 10};
  }
  const std::vector<int> numbers = dotted_numbers(after(name, ".so."));
  if (numbers.empty() || !(starts_with(name, "libcudart.") || starts_with(name, "libcudart-")))
    return {};
  return {numbers[0], numbers.size() > 1 ? numbers[1] : 0};
}

// No string or symbol of the static runtime has its version, but one function stores it through a
// pointer and returns 0. These are the instructions around the 32 bits that hold it.
struct VersionStore {
  Text before;
  size_t gap;
  Text after;
  bool is_arm = false;
};
constexpr std::array kVersionStores{
    VersionStore{"\x48\x85\xFF\x74", 3, "\x31\xC0\xC3"},             // x86-64, CUDA 11.8 to 13.5
    VersionStore{"\xB8\x01\0\0\0\xC3\xC7\x01"sv, 0, "\x33\xC0\xC3"}, // Windows, 12.9 and 13.0
    VersionStore{"\xA0\0\0\xB4"sv, 0, "\0\0\x80\x52\x22\0\0\xB9\xC0\x03\x5F\xD6"sv,
                 true}, // 12.9, 13.2
};

// The last, since libraries that are linked before the runtime store their versions alike.
Version stored_version(Text code) {
  Version found;
  for (const VersionStore& store : kVersionStores)
    for (size_t at = code.find(store.before); at != Text::npos;
         at = code.find(store.before, at + 1)) {
      const size_t value = at + store.before.size() + store.gap;
      if (value + 4 > code.size() || !starts_with(code.substr(value + 4), store.after))
        continue;
      const auto word = field<uint32_t>(code, value);
      const uint32_t number = store.is_arm ? word >> 5 & 0xFFFF : word; // 12090 for 12.9
      if (number >= 9000 && number < 20000 && number % 10 == 0)
        found = {static_cast<int>(number / 1000), static_cast<int>(number % 1000 / 10)};
    }
  return found;
}

// The runtime is linked last, so from the end it is found without reading a large section.
template <typename Find>
auto find_from_end(const Source& section, Find find) {
  constexpr uint64_t kStep = 1 << 19;
  constexpr uint64_t kOverlap = 64;
  decltype(find(Text())) found{};
  for (uint64_t end = section.until_long_hole().size(); end > 0 && !found;) {
    const uint64_t start = end - std::min(end, kStep);
    found = find(section.peek(start, end - start + kOverlap));
    end = start;
  }
  return found;
}

Version static_runtime(const Source& constants, const Source& code) {
  const auto has_message = [](Text block) {
    return contains(block, "CUDA driver version is insufficient for CUDA runtime version");
  };
  return find_from_end(constants, has_message) ? find_from_end(code, stored_version) : Version();
}

// None if the tables are not there, as in a file of debug information.
Strings needed_names(const Binary& binary) {
  Strings names;
  try {
    if (binary.format == Format::elf)
      return read_needs(binary.source).libraries;
    for (const Import& dll : pe_imports(binary.source).dlls)
      if (!dll.delayed)
        names.push_back(dll.name);
  } catch (const Error&) {
    return {};
  }
  return names;
}

Source section_of(const Binary& binary, Text name) {
  if (binary.format == Format::pe)
    return pe_section(binary.source, name);
  const Elf elf(binary.source);
  const Elf::Section* section = elf.find(name);
  return section ? elf.data(*section) : Source();
}

} // namespace

bool is_program(const Binary& binary) {
  if (binary.format == Format::pe)
    return ends_with(trim(lower(binary.path), ")"), ".exe");
  return binary.format == Format::elf && Elf(binary.source).find(".interp");
}

Version linked_runtime(const Binary& binary) {
  if (binary.format != Format::elf && binary.format != Format::pe)
    return {};
  if (runtime_in_name(trim(binary.path, ")"))) // it is the runtime, which harms only who links it
    return {};
  for (const std::string& name : needed_names(binary))
    if (const Version version = runtime_in_name(name))
      return version;
  const Text constants = binary.format == Format::pe ? ".rdata" : ".rodata";
  return static_runtime(section_of(binary, constants), section_of(binary, ".text"));
}

} // namespace cuda_arch
