// Deciding whom to ask, and what the answers mean.
#ifndef CUDA_ARCH_PROBE_DETECT_HPP
#define CUDA_ARCH_PROBE_DETECT_HPP

#include "driver_api.hpp"
#include "nvml.hpp"

namespace cuda_arch {
namespace probe {

// The driver's number in the name of its library, or "". WSL2's and a Jetson's have only 1.1 there.
inline const char* release_of(const Library& cuda) {
  const char* const stem = "libcuda.so.";
  const char* name = strstr(cuda.path, stem);
  const char* number = name ? name + strlen(stem) : "";
  return strspn(number, "0123456789") >= 3 ? number : "";
}

// NVML lists the GPUs happily on machines where cuInit fails. These are the signs of that.
inline bool needs_second_opinion(const NvmlAnswer& nvml, const Library& cuda, int cuda_version) {
  return nvml.fabric_pending || nvml.denied > 0 || cuda.compat_folder[0] || cuda_version == 0 ||
         (nvml.cuda && nvml.cuda != cuda_version) ||
         (*release_of(cuda) && strcmp(release_of(cuda), nvml.version) != 0);
}

// The two interfaces number the GPUs differently, and name them differently under MIG.
inline void find_hidden(Machine& machine, const GpuList& all) {
  GpuList& hidden = machine.hidden = all;
  for (int i = 0; i < machine.gpus.count; ++i) {
    const Gpu& visible = machine.gpus.at[i];
    int match = -1;
    for (int j = 0; j < hidden.count; ++j) {
      const Gpu& gpu = hidden.at[j];
      if (gpu.cc_major == visible.cc_major && gpu.cc_minor == visible.cc_minor &&
          (match < 0 || strcmp(gpu.name, visible.name) == 0))
        match = j;
    }
    if (match >= 0)
      hidden.at[match] = hidden.at[--hidden.count];
  }
}

inline void fail_with_code(Machine& machine, const char* who, int code, const char* meaning,
                           Cause cause = kNoCause) {
  fail(machine, kBroken, who, cause);
  append(machine.problem, " gave error ");
  append_number(machine.problem, static_cast<unsigned>(code));
  append(machine.problem, ": ");
  append(machine.problem, meaning);
}

// CUDA says only "no device" or "unknown error" where NVML knows why. False if it does not.
inline bool explain_nvml_failure(Machine& machine, const NvmlAnswer& nvml) {
  switch (nvml.status) {
  case kNvmlDriverNotLoaded: // normal on a login node or in an image that only has the libraries
    fail(machine, kNoDriver, "the NVIDIA driver is installed, but not loaded", kNotLoaded);
    return true;
  case kNvmlBlocked: // normal in a job or container that was given no GPU
    fail(machine, kNoDevice, "the operating system blocks access to the GPU", kBlocked);
    return true;
  case kNvmlNoPermission:
    // A scheduler withholds single GPUs on purpose. Being denied the driver itself is a fault.
    fail(machine, nvml.denied > 0 ? kNoDevice : kBroken,
         "this user has no permission to use the GPU", kNoPermission);
    return true;
  case kNvmlVersionMismatch:
    fail_with_code(machine, "NVML", nvml.status, "driver/library version mismatch");
    return true;
  default:
    return false;
  }
}

inline void blame_compat_library(Machine& machine, int status, const Library& cuda, Cause cause) {
  fail_with_code(machine, "the CUDA driver", status, "the cuda-compat library ", cause);
  if (cuda.compat_folder[0]) {
    append(machine.problem, "in ");
    append(machine.problem, cuda.compat_folder);
    append(machine.problem, " ");
  }
  append(machine.problem, cause == kCompatLibrary ? "does not suit the installed driver"
                                                  : "does not support this GPU");
}

inline void explain_cuda_failure(Machine& machine, int status, const NvmlAnswer& nvml,
                                 const Library& cuda) {
  const char* const who = "the CUDA driver";
  const bool compat = cuda.compat_folder[0] != '\0';
  // A driver that was updated while loaded gives 804 too, with no cuda-compat in sight.
  const bool updated = !compat && nvml.status == kNvmlVersionMismatch;
  if (status == kCudaStub)
    fail(machine, kStub, "the toolkit's stub library was loaded instead of a driver");
  else if (status == kCudaNotFound)
    fail_with_code(machine, who, status, "the library lacks a function that every driver has");
  else if (status == kCudaNotReady)
    fail_with_code(machine, who, status,
                   "the system is not ready, as when nvidia-fabricmanager is not running", kFabric);
  else if (status == kCudaMismatch && compat)
    blame_compat_library(machine, status, cuda, kCompatLibrary);
  else if (status == kCudaCompatUnsupported && !updated)
    blame_compat_library(machine, status, cuda, kCompatUnsupported);
  else if (status == kCudaMismatch || status == kCudaCompatUnsupported)
    fail_with_code(machine, who, status,
                   "the driver library and the kernel module are of different versions");
  else if (!explain_nvml_failure(machine, nvml))
    fail_with_code(machine, who, status, "it could not list the GPUs");
}

inline void explain_no_gpu(Machine& machine, const NvmlAnswer& nvml, const Library& cuda,
                           const char* mask) {
  if (explain_nvml_failure(machine, nvml))
    return;
  const bool nvml_sees_none = nvml.status == kNvmlOk && nvml.gpus.count == 0;
  if (!cuda.handle && nvml.status == kNvmlMissing) {
    fail(machine, kNoDriver, "no NVIDIA driver was found");
  } else if (!cuda.handle && !nvml_sees_none) {
    fail(machine, kBroken, "NVML is installed, but the CUDA driver library is not");
  } else if (mask && !nvml_sees_none) {
    fail(machine, kHidden, "every GPU is hidden by CUDA_VISIBLE_DEVICES=");
    append(machine.problem, *mask ? mask : "\"\"");
  } else if (nvml.gpus.count > 0) {
    fail_with_code(machine, "the CUDA driver", kCudaNoDevice, "it sees no GPU, though NVML does");
  } else {
    fail(machine, kNoDevice, "the driver sees no GPU");
  }
}

// Under WSL2 a Linux driver's library reaches no GPU, whichever error it gives. That is a fault
// only if WSL2 has a driver of its own: packages also pull the library in where there is no GPU.
inline void blame_linux_driver(Machine& machine, const NvmlAnswer& nvml, const Library& cuda) {
  const bool has_own = has_wsl_driver() || strstr(nvml.library.path, "/wsl/");
  if (!*release_of(cuda) || cuda.compat_folder[0] || machine.status == kStub ||
      !(has_own || getenv("WSL_DISTRO_NAME")))
    return;
  machine.cause = kWslShadowed;
  if (has_own)
    machine.status = kBroken;
  append(machine.problem, "; the library is a Linux driver's, not WSL2's");
}

// Why CUDA, which gave that error, lists no GPU.
inline void explain_status(Machine& machine, int status, const NvmlAnswer& nvml,
                           const Library& cuda, const char* mask) {
  if (status == kCudaNoDevice || (mask && status == kCudaInvalidDevice))
    explain_no_gpu(machine, nvml, cuda, mask);
  else
    explain_cuda_failure(machine, status, nvml, cuda);
  const bool hides_all = mask && (!*mask || *mask == '-'); // on purpose
  if (!hides_all)
    blame_linux_driver(machine, nvml, cuda);
}

// Fills a zero-initialised Machine.
inline void detect(Machine& machine) {
  Library cuda = Library();
  if (!load_cuda(cuda) && cuda.error[0]) {
    fail(machine, kBroken, cuda.error);
    return;
  }
  append(machine.library, cuda.path);
  NvmlAnswer nvml = NvmlAnswer();
  if (cuda.handle && query_cuda_version(cuda, machine.cuda) == kCudaStub) {
    explain_cuda_failure(machine, kCudaStub, nvml, cuda);
    return;
  }

  nvml.status = query_nvml(nvml);
  append(machine.version, nvml.version);
  if (!cuda.handle) {
    append(machine.library, nvml.library.path);
    machine.cuda = nvml.cuda;
  }

  const char* mask = getenv("CUDA_VISIBLE_DEVICES");
  if (!mask && nvml.gpus.count > 0 &&
      !(cuda.handle && needs_second_opinion(nvml, cuda, machine.cuda))) {
    machine.gpus = nvml.gpus;
    return;
  }

  const int status = cuda.handle ? list_cuda_gpus(cuda, machine.gpus) : kCudaNoDevice;
  if (status != kCudaOk)
    explain_status(machine, status, nvml, cuda, mask);
  if (mask && (machine.status == kOk || machine.status == kHidden))
    find_hidden(machine, nvml.gpus);
}

} // namespace probe
} // namespace cuda_arch

#endif
