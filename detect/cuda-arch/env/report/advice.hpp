// The sentences about an environment that its text and JSON share. `index` is a GPU's.
#pragma once

#include "env/environment.hpp"

namespace cuda_arch {

// What there is to say beside a package's verdict, or nothing.
std::string remark(const Environment& environment, const Installed& installed, size_t index);

// The package whose remedy also mends this one that fails, or null. NVIDIA's libraries are
// replaced along with what needs them, and torchvision along with PyTorch.
const Installed* leader(const Environment& environment, const Installed& installed, size_t index);

// The ways to mend a package that fails, the easiest first.
Strings remedies(const Environment& environment, const Installed& installed, size_t index);

Strings notes(const Environment& environment);

} // namespace cuda_arch
