#include "binary/image.hpp"

#include <lz4.h>
#include <zstd.h>

#include "base/limits.hpp"

namespace cuda_arch {
namespace {

// The most that a compressed image can hold, so that a false size allocates nothing.
uint64_t capacity(Compression compression, const std::string& packed) {
  if (compression == Compression::lz4)
    return packed.size() * 255;
  const uint64_t stated = ZSTD_getFrameContentSize(packed.data(), packed.size());
  return stated == ZSTD_CONTENTSIZE_ERROR ? 0 : std::min(stated, packed.size() * 32768);
}

Source decompress(const Image& image) {
  if (std::max(image.size, image.payload.size()) > limit::kImage)
    throw Error("an image is larger than the limit of " +
                std::to_string(limit::kImage / limit::kGiB) + " GiB");
  if (image.compression == Compression::none)
    return image.payload;

  const std::string packed = image.payload.all();
  std::string bytes(image.size <= capacity(image.compression, packed) ? image.size : 0, '\0');
  const size_t size =
      image.compression == Compression::zstd
          ? ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size())
          : static_cast<size_t>(LZ4_decompress_safe(packed.data(), bytes.data(),
                                                    static_cast<int>(packed.size()),
                                                    static_cast<int>(bytes.size())));
  if (size != image.size)
    throw Error("corrupt: its " + image.code.str() + " image does not decompress");
  return Source(std::move(bytes));
}

} // namespace

void Contents::add_kernel(Text name) {
  if (kernels.size() < 3)
    kernels.emplace_back(name);
  // Its kernels are static, so their names hold that of their source file.
  device_runtime = device_runtime || contains(name, "_cuda_device_runtime_");
}

Contents read_contents(const Image& image) {
  if (image.code.kind == Kind::ptx)
    return ptx_contents(decompress(image).all());
  if (image.code.kind != Kind::sass)
    return {};
  const Source cubin = decompress(image);
  if (!is_cubin(cubin.peek(0, 64)))
    throw Error("corrupt: its " + image.code.str() + " image is not a cubin");
  return cubin_contents(cubin);
}

} // namespace cuda_arch
