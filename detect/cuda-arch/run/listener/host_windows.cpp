#include <windows.h>

#include <psapi.h>

#include <cstdlib>
#include <cstring>

#include "run/listener/host.hpp"
#include "run/listener/wide.hpp"

namespace cuda_arch::listener {
namespace {

HANDLE records;

void* function_of(HMODULE library, const char* name) {
  return library ? reinterpret_cast<void*>(GetProcAddress(library, name)) : nullptr;
}

} // namespace

uint64_t own_process() {
  return GetCurrentProcessId();
}

uint64_t own_thread() {
  return GetCurrentThreadId();
}

char* copy_variable(const char* name) {
  Wide value;
  const DWORD size = GetEnvironmentVariableW(Wide(name).text, value.text, Wide::kSize);
  return size > 0 && size < Wide::kSize ? _strdup(Narrow(value.text).text) : nullptr;
}

void* driver_function(const char* name) {
  return function_of(GetModuleHandleW(L"nvcuda.dll"), name);
}

void* library_function(const char* path, const char* name) {
  return function_of(LoadLibraryW(Wide(path).text), name);
}

// Windows keeps no count.
uint64_t library_generation() {
  HMODULE modules[2048] = {};
  DWORD size = 0;
  K32EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &size);
  uint64_t hash = size;
  for (size_t i = 0; i < 2048 && modules[i]; ++i) {
    wchar_t path[MAX_PATH]; // another library may take the address of one that has gone
    const DWORD length = GetModuleFileNameW(modules[i], path, MAX_PATH);
    hash = hash * 31 + reinterpret_cast<uintptr_t>(modules[i]);
    for (DWORD at = 0; at < length; ++at)
      hash = hash * 31 + path[at];
  }
  return hash;
}

uint64_t libraries_unloaded() {
  return 0;
}

int read_stack(void** frames, int most) {
  return CaptureStackBackTrace(0, static_cast<DWORD>(most), frames, nullptr);
}

bool open_records(const char* path) {
  records = CreateFileW(Wide(path).text, FILE_APPEND_DATA,
                        FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                        OPEN_EXISTING, 0, nullptr);
  return records != INVALID_HANDLE_VALUE;
}

bool append_records(const char* bytes, size_t size) {
  DWORD written = 0;
  return WriteFile(records, bytes, static_cast<DWORD>(size), &written, nullptr) && written == size;
}

void end_process() {
  TerminateProcess(GetCurrentProcess(), 1);
  std::abort();
}

} // namespace cuda_arch::listener
