#include "detect/command.hpp"

#include "detect/report.hpp"

namespace cuda_arch {

int run_detect(const Options& options) {
  if (options.machines.empty()) {
    options.json ? print_detected() : print_machine(detect());
    return 0;
  }
  Detected declared;
  declared.gpus = declared_gpus(options, Driver());
  options.json ? print_machine_json(declared.gpus) : print_machine(declared);
  return 0;
}

} // namespace cuda_arch
