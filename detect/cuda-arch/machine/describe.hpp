// Reading what people send about a machine. `fallback` is the driver where the text names none.
#pragma once

#include "machine/gpu.hpp"

namespace cuda_arch {

// A file of either kind below; "-" is standard input.
Gpus load_machine(const std::string& path, const Driver& fallback);
Gpus read_machine(const std::string& bytes, const Driver& fallback);

// One machine file or several, with any text before and between them.
Gpus read_machine_files(Text text, const Driver& fallback);
// The output of nvidia-smi and deviceQuery, amid prose.
Gpus read_pasted(Text text, const Driver& fallback);

} // namespace cuda_arch
