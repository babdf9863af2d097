// Reading what people send about a machine. `fallback` is the driver where the text names none.
#pragma once

#include "gpu/gpu.hpp"

namespace cuda_arch {

// A file with machine files, pasted output, or both; "-" is standard input. `named` are the GPUs of
// --gpu, which may say what an ambiguous name in pasted output means.
Gpus load_machine(const std::string& path, const Driver& fallback, const Gpus& named = {});
Gpus read_machine(const std::string& bytes, const Driver& fallback, const Gpus& named = {});

// The GPUs of --gpu and of --machine. One that only settled a name is not listed again.
Gpus with_machines(const Gpus& named, const Strings& paths, const Driver& fallback);

// Adds the GPUs of one machine file's object.
void read_machine_file(const std::string& object, const Driver& fallback, Gpus& gpus);

} // namespace cuda_arch
