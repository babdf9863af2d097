// Loading a library, alike on both systems. Paths are in UTF-8.
#pragma once

#include <cstdlib>
#include <string>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace fake {

#ifdef _WIN32

constexpr const char* kDriver = "nvcuda.dll";

inline std::string path_in(const std::string& variable) {
  wchar_t wide[MAX_PATH] = {};
  char path[4 * MAX_PATH] = {};
  GetEnvironmentVariableW(std::wstring(variable.begin(), variable.end()).c_str(), wide, MAX_PATH);
  WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, sizeof path, nullptr, nullptr);
  return path;
}

inline void* load(const std::string& path) {
  wchar_t wide[MAX_PATH] = {};
  MultiByteToWideChar(CP_UTF8, 0, path.c_str(), -1, wide, MAX_PATH);
  return LoadLibraryW(wide);
}

inline void unload(void* library) {
  FreeLibrary(static_cast<HMODULE>(library));
}

inline void* address(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

#else

constexpr const char* kDriver = "libcuda.so.1";

inline std::string path_in(const std::string& variable) {
  const char* path = std::getenv(variable.c_str());
  return path ? path : "";
}

inline void* load(const std::string& path) {
  return dlopen(path.c_str(), RTLD_NOW);
}

inline void unload(void* library) {
  dlclose(library);
}

inline void* address(void* library, const char* name) {
  return dlsym(library, name);
}

#endif

// Null if the library is, or lacks it.
template <typename Function>
Function* function(void* library, const char* name) {
  return library ? reinterpret_cast<Function*>(address(library, name)) : nullptr;
}

} // namespace fake
