#include "run/injection.hpp"

#include <filesystem>

#include "base/system.hpp"
#include "binary/cpu.hpp"
#include "binary/elf.hpp"
#include "binary/loader.hpp"
#include "child/places.hpp"
#include "child/preload.hpp"
#include "run/listener/protocol.hpp"
#include "run/processes.hpp"

namespace cuda_arch {

extern const Text kListenerLibrary;

namespace {

constexpr const char* kListenerLink = "cuda-arch-listener-before-libasan.so";

// By the library's symbols, as loading it would slow every start.
bool has_driver_without_log() {
  Needs own;
  own.machine = own_cpu() == kArm ? EM_AARCH64 : EM_X86_64;
  try {
    const std::string symbols =
        Elf(Source::open(find_needed("", own, "libcuda.so.1"))).bytes(".dynstr");
    return !contains(symbols, listener::kSubscribe);
  } catch (const Error&) {
    return false;
  }
}

// Without a log only the files tell, so the listener must also hear when one is about to go.
void place_listener(Variables& variables) {
  if constexpr (!system::kWindows)
    if (has_driver_without_log()) {
      const Preloadable placed = place_preloadable(kListenerName, kListenerLink, kListenerLibrary);
      const std::string others = system::variable("LD_PRELOAD");
      variables[listener::kSlot] = placed.file;
      if (!contains(others, kListenerLink))
        variables["LD_PRELOAD"] = (others.empty() ? "" : others + ":") + placed.entry;
      return;
    }
  const std::filesystem::path folder = lasting_folder({{kListenerName, kListenerLibrary}});
  variables[listener::kSlot] = (folder / kListenerName).string();
}

} // namespace

Variables listener_variables(const std::string& records, bool stop) {
  Variables variables{{listener::kRecordsVariable, records},
                      {listener::kStopVariable, stop ? "1" : ""}};
  place_listener(variables);
  // Within another run, the slot has that one's listener, whose work ours does as well.
  if (const std::string holder = system::variable(listener::kSlot);
      !ends_with(holder, kListenerName))
    variables[listener::kHolderVariable] = holder;
  return variables;
}

} // namespace cuda_arch
