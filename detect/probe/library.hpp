// Loading a driver library at run time: the only part of the probe that knows the platform.
#ifndef CUDA_ARCH_PROBE_LIBRARY_HPP
#define CUDA_ARCH_PROBE_LIBRARY_HPP

#include "machine.hpp"

#ifdef _WIN32
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>
#define CUDA_ARCH_DRIVER_CALL __stdcall
#else
#include <dlfcn.h>
#define CUDA_ARCH_DRIVER_CALL
#endif

namespace cuda_arch {
namespace probe {

// Never unloaded: the driver starts threads that outlive its calls.
struct Library {
  void* handle;
  char path[kLongText];
  char error[kLongText];         // set if the file exists but does not load
  char compat_folder[kLongText]; // set for a cuda-compat library: the folder on the library path
};

#ifdef _WIN32

inline void* address(const Library& library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library.handle), name));
}

inline bool load(Library& library, const char* pattern) {
  char name[kLongText];
  const DWORD length = ExpandEnvironmentStringsA(pattern, name, kLongText);
  if (length == 0 || length > kLongText)
    return false;
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX); // a dialog box would be a hang
  const HMODULE module = LoadLibraryA(name);
  library.handle = module;
  if (module) {
    GetModuleFileNameA(module, library.path, kLongText - 1);
  } else if (GetLastError() != ERROR_MOD_NOT_FOUND) {
    append(library.error, "a driver library does not load: ");
    append(library.error, name);
  }
  return module != NULL;
}

inline bool load_cuda(Library& library) {
  return load(library, "nvcuda.dll");
}

inline bool load_nvml(Library& library) {
  return load(library, "nvml.dll") ||
         load(library, "%ProgramW6432%\\NVIDIA Corporation\\NVSMI\\nvml.dll");
}

inline bool has_wsl_driver() {
  return false;
}

#else

inline void* address(const Library& library, const char* name) {
  return dlsym(library.handle, name);
}

// NVIDIA installs to <toolkit>/compat; those who repackage it keep the package's name.
inline bool in_compat_folder(const char* path) {
  for (const char* end = strchr(path, '/'); end; path = end + 1, end = strchr(path, '/'))
    if (strncmp(path, "compat/", 7) == 0 || strncmp(path, "cuda-compat", 11) == 0 ||
        strncmp(path, "cuda_compat", 11) == 0)
      return true;
  return false;
}

// Records which file the loader took, following links: the real name holds the driver's version.
inline void locate(Library& library, const char* name, const char* any_function) {
  Dl_info info;
  const void* function = address(library, any_function);
  char* real = function && dladdr(function, &info) ? realpath(info.dli_fname, NULL) : NULL;
  append(library.path, real ? real : name);
  if (real && (in_compat_folder(real) || in_compat_folder(info.dli_fname))) {
    append(library.compat_folder, info.dli_fname);
    if (char* slash = strrchr(library.compat_folder, '/'))
      *slash = '\0';
  }
  free(real);
}

inline bool load(Library& library, const char* name, const char* any_function) {
  // The loader's own search comes first, as it will for the user's program. Then WSL2 and Jetson.
  static const char* const folders[] = {"", "/usr/lib/wsl/lib/",
                                        "/usr/lib/aarch64-linux-gnu/nvidia/",
                                        "/usr/lib/aarch64-linux-gnu/tegra/"};
  for (size_t i = 0; i < sizeof folders / sizeof *folders; ++i) {
    char path[kLongText] = "";
    append(path, folders[i]);
    append(path, name);
    library.handle = dlopen(path, RTLD_LAZY);
    if (library.handle) {
      locate(library, path, any_function);
      return true;
    }
    const char* error = dlerror();
    const bool absent = !error || (strstr(error, path) && (strstr(error, "cannot open shared") ||
                                                           strstr(error, "No such file")));
    if (!absent) {
      append(library.error, error);
      return false;
    }
  }
  return false;
}

// The unversioned names are link-time stubs, or missing.
inline bool load_cuda(Library& library) {
  return load(library, "libcuda.so.1", "cuInit");
}

inline bool load_nvml(Library& library) {
  return load(library, "libnvidia-ml.so.1", "nvmlInit_v2");
}

inline bool has_wsl_driver() {
  char* real = realpath("/usr/lib/wsl/lib/libcuda.so.1", NULL); // access() would take a header more
  const bool exists = real != NULL;
  free(real);
  return exists;
}

#endif

// Stores a function's address in a function pointer; C++98 has no cast for that.
inline bool bind(void* pointer, const Library& library, const char* name) {
  void* found = address(library, name);
  memcpy(pointer, &found, sizeof found);
  return found != NULL;
}

} // namespace probe
} // namespace cuda_arch

#endif
