// Writing the machine file.
#ifndef CUDA_ARCH_PROBE_PRINT_HPP
#define CUDA_ARCH_PROBE_PRINT_HPP

#include <stdio.h>

#include "machine.hpp"

namespace cuda_arch {
namespace probe {

// The length of the printable UTF-8 character at `text`, or 0.
inline int printable_length(const unsigned char* text) {
  const int lead = text[0];
  if (lead < 0xC2 || lead > 0xF4)
    return lead >= 0x20 && lead < 0x7F ? 1 : 0;
  const int length = 2 + (lead >= 0xE0) + (lead >= 0xF0);
  long point = lead & (0x7F >> length);
  for (int i = 1; i < length; ++i) {
    if ((text[i] & 0xC0) != 0x80)
      return 0;
    point = point << 6 | (text[i] & 0x3F);
  }
  static const long lowest[] = {0, 0, 0xA0, 0x800, 0x10000};
  const bool surrogate = point >= 0xD800 && point <= 0xDFFF;
  return point >= lowest[length] && point <= 0x10FFFF && !surrogate ? length : 0;
}

inline void print_member(const char* before, const char* key, const char* value) {
  printf("%s\"%s\": \"", before, key);
  while (*value) {
    const int length = printable_length(reinterpret_cast<const unsigned char*>(value));
    if (*value == '"' || *value == '\\')
      putchar('\\');
    printf("%.*s", length ? length : 1, length ? value : "?");
    value += length ? length : 1;
  }
  putchar('"');
}

inline void print_gpus(const char* key, const GpuList& gpus) {
  printf(",\n \"%s\": [", key);
  for (int i = 0; i < gpus.count; ++i) {
    print_member(i ? ",\n  {" : "\n  {", "name", gpus.at[i].name);
    printf(", \"capability\": \"%d.%d\"}", gpus.at[i].cc_major, gpus.at[i].cc_minor);
  }
  putchar(']');
}

inline void print(const Machine& machine) {
  static const char* const statuses[] = {"ok",        "no-driver", "stub",
                                         "no-device", "hidden",    "broken"};
  print_member("{\"schema\": 1, ", "status", statuses[machine.status]);
  if (machine.problem[0])
    print_member(",\n ", "problem", machine.problem);
  if (machine.cause != kNoCause)
    print_member(",\n ", "cause", name_of(machine.cause));
  printf(",\n \"driver\": {");
  if (machine.cuda > 0)
    printf("\"cuda\": \"%d.%d\", ", machine.cuda / 1000, machine.cuda % 1000 / 10);
  if (machine.version[0]) {
    print_member("", "version", machine.version);
    printf(", ");
  }
  print_member("", "library", machine.library);
  putchar('}');
  if (machine.hidden.count > 0)
    print_gpus("hidden", machine.hidden);
  print_gpus("gpus", machine.gpus);
  printf("}\n");
}

} // namespace probe
} // namespace cuda_arch

#endif
