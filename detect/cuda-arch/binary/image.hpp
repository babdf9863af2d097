// Looking inside cubins and PTX.
#pragma once

#include "binary/fatbin.hpp"

namespace cuda_arch {

struct Contents {
  static constexpr size_t kKernels = 3;

  size_t most = kKernels;
  Strings kernels;             // the first `most`, mangled
  bool exports = false;        // if it has none: defines something that other pieces can link to
  bool has_variables = false;  // of a cubin
  bool device_runtime = false; // is the toolkit's own library for launching from the device
  Version toolkit;             // that compiled a cubin, if it says

  void add_kernel(Text name);
};

// Those of its smallest image that has kernels.
Contents read_contents(const Fatbin& fatbin, size_t most = Contents::kKernels);

// Decompresses the image if need be. LTO IR cannot be read.
Contents read_contents(const Image& image, size_t most = Contents::kKernels);

bool is_cubin(Text head);
Image cubin_image(const Source& file);
Contents cubin_contents(const Source& file, size_t most);

bool is_ptx(Text head);
Image ptx_image(const Source& file);
Contents ptx_contents(Text text, size_t most = Contents::kKernels);

Contents tile_contents(Text bytes);

} // namespace cuda_arch
