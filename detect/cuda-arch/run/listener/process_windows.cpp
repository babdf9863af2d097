#include <windows.h>

#include <psapi.h>

#include <cstdlib>

#include "run/listener/process.hpp"
#include "run/listener/wide.hpp"

namespace cuda_arch::listener {
namespace {

struct Opened {
  HANDLE handle;

  Opened(uint64_t process, DWORD access)
      : handle(process == kSelf ? GetCurrentProcess()
                                : OpenProcess(access, FALSE, static_cast<DWORD>(process))) {}
  Opened(const Opened&) = delete;
  Opened& operator=(const Opened&) = delete;
  ~Opened() { CloseHandle(handle); }
};

uint64_t ticks(FILETIME time) {
  return uint64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime;
}

} // namespace

uint64_t birth_of(uint64_t process) {
  const Opened opened(process, PROCESS_QUERY_LIMITED_INFORMATION);
  FILETIME birth{};
  FILETIME other{};
  return GetProcessTimes(opened.handle, &birth, &other, &other, &other) ? ticks(birth) : 0;
}

uint64_t stamp_of(const char* path) {
  WIN32_FILE_ATTRIBUTE_DATA status{};
  if (!GetFileAttributesExW(Wide(path).text, GetFileExInfoStandard, &status))
    return 0;
  return (ticks(status.ftLastWriteTime) * 31 + status.nFileSizeLow) << 1 | 1;
}

void each_mapping(uint64_t process, void (*visit)(const Mapping&, void* data), void* data) {
  constexpr DWORD kMostModules = 8192;
  const Opened opened(process, PROCESS_QUERY_INFORMATION | PROCESS_VM_READ);
  auto* modules = static_cast<HMODULE*>(std::calloc(kMostModules, sizeof(HMODULE)));
  DWORD size = 0;
  if (!modules ||
      !K32EnumProcessModules(opened.handle, modules, kMostModules * sizeof(HMODULE), &size))
    size = 0;
  for (DWORD i = 0; i < size / sizeof(HMODULE) && i < kMostModules; ++i) {
    MODULEINFO module{};
    Wide path;
    if (!K32GetModuleInformation(opened.handle, modules[i], &module, sizeof module) ||
        !K32GetModuleFileNameExW(opened.handle, modules[i], path.text, Wide::kSize))
      continue;
    const auto start = reinterpret_cast<uintptr_t>(module.lpBaseOfDll);
    const Narrow name(path.text);
    visit({start, start + module.SizeOfImage, stamp_of(name.text), name.text}, data);
  }
  std::free(static_cast<void*>(modules));
}

bool has_gpu_open(uint64_t /*process*/) {
  return false;
}

bool terminate(uint64_t process) {
  return process != kSelf && TerminateProcess(Opened(process, PROCESS_TERMINATE).handle, 1);
}

} // namespace cuda_arch::listener
