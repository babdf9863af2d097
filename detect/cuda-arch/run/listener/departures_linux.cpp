// These take the place of the C library's functions only if the listener is in LD_PRELOAD.
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "run/listener/departures.hpp"

namespace {

int (*next_dlclose)(void*);
void (*next_exit)(int);

// Ahead of time, as dlsym may not be called from a signal handler.
__attribute__((constructor)) void find_next() {
  next_dlclose = reinterpret_cast<int (*)(void*)>(dlsym(RTLD_NEXT, "dlclose"));
  next_exit = reinterpret_cast<void (*)(int)>(dlsym(RTLD_NEXT, "_exit"));
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
extern "C" __attribute__((visibility("default"))) int dlclose(void* library) noexcept {
  if (!next_dlclose) // another library's constructor came before ours
    find_next();
  cuda_arch::listener::before_unload();
  return next_dlclose ? next_dlclose(library) : 0;
}

extern "C" __attribute__((visibility("default"))) void _exit(int code) {
  cuda_arch::listener::before_abrupt_exit();
  if (next_exit)
    next_exit(code);
  while (true)
    syscall(SYS_exit_group, code);
}
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
