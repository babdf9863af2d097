// Which code a GPU and its driver load. The module has the same rule in Code.cmake and Judge.cmake;
// tests/cases/compatibility.jsonl holds the two together.
#pragma once

#include <functional>

#include "binary/fatbin.hpp"
#include "gpu/gpu.hpp"

namespace cuda_arch {

// From best to worst.
enum class Outcome {
  sass,
  ptx,
  unverified,
  not_covered,
  ptx_too_new,
  driver_too_old,
  driver_too_new,
};

const char* name(Outcome outcome);

inline bool passes(Outcome outcome) {
  return outcome <= Outcome::unverified;
}

struct Ruling {
  Outcome outcome = Outcome::not_covered;
  const Image* image = nullptr; // that the driver takes, or would if it were newer
  Version driver;               // the CUDA version that a newer one must have
};

// The CUDA version of the oldest driver that runs a toolkit's SASS and its runtime.
Version first_driver(Version toolkit);
// The CUDA version that the driver must have for those, if it falls short.
Version shortfall(const Driver& driver, Version toolkit);

// Whether the code suits the capability, given a driver that is new enough. LTO IR suits what the
// device linker can make of it.
bool fits(const Code& code, int capability);

// The toolkit that compiled a cubin. Asked only where the answer matters, as it may decompress.
using ToolkitOf = std::function<Version(const Image&)>;

// What the driver does with one fatbin.
Ruling rule(const std::vector<Image>& images, const Gpu& gpu, const ToolkitOf& toolkit_of);

// The CUDA version of the oldest driver that loads the image. LTO IR has none yet.
Version driver_needed(const Image& image, const ToolkitOf& toolkit_of);

// Whether the driver is from before the GPU, and so may not run it at all.
bool predates(const Gpu& gpu);

// Whether the driver is from after the last branch that supports the GPU.
bool dropped_by_driver(const Gpu& gpu);

// The toolkits that build for the GPU and whose SASS its driver runs, ascending.
std::vector<Version> suitable_toolkits(const Gpu& gpu);

// The first CUDA version whose driver compiles that PTX.
Version cuda_for_isa(Version isa);

} // namespace cuda_arch
