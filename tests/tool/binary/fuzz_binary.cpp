// The readers of ELF, PE, fatbin, cubin, PTX and archives, as `check` drives them.
#include "binary/archive/ar.hpp"
#include "verdict/judge.hpp"

using namespace cuda_arch;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const Gpus gpus{make_gpu("", 90, Driver::parse("12.4")),
                         make_gpu("", 87, Driver::parse("13.2")), make_gpu("", 61, {})};
  const auto complain = [](const std::string&, const std::string& cause) { printable(cause); };
  const auto doubt = [](const std::string&, const std::string& cause, bool) { printable(cause); };
  const Visitor visitor{[](const Binary& binary) { judge(binary, gpus); }, complain, doubt,
                        [](const std::set<std::string>&) {}};
  if (is_thin_ar({data, size})) // it would open whatever files it names
    return -1;
  scan("file", Source({data, size}), true, visitor);
  return 0;
}
