#include "binary/image.hpp"

#include <lz4.h>
#include <zstd.h>

#include <map>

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

Source decompress(const Image& image, uint64_t stated) {
  if (std::max(stated, image.payload.size()) > limit::kImage)
    throw Error("an image is larger than the limit of " +
                std::to_string(limit::kImage / limit::kGiB) + " GiB");
  if (image.compression == Compression::none)
    return image.payload;

  const std::string packed = image.payload.all();
  std::string bytes(stated <= capacity(image.compression, packed) ? stated : 0, '\0');
  const size_t size =
      image.compression == Compression::zstd
          ? ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size())
          : static_cast<size_t>(LZ4_decompress_safe(packed.data(), bytes.data(),
                                                    static_cast<int>(packed.size()),
                                                    static_cast<int>(bytes.size())));
  if (size != stated)
    throw Error("corrupt: its " + image.code.str() + " image does not decompress");
  return Source(std::move(bytes));
}

Source decompress(const Image& image) {
  if (!image.is_concatenated())
    return decompress(image, image.size);
  return decompress(image, image.shared_size).slice(image.offset, image.size, "an image");
}

} // namespace

void Contents::add_kernel(Text name) {
  // A source without Tile kernels gets this one from --enable-tile.
  if (kernels.size() < most && name != "__$dummy_kernel")
    kernels.emplace_back(name);
  // Its kernels are static, so their names hold that of their source file.
  device_runtime = device_runtime || contains(name, "_cuda_device_runtime_");
}

Contents read_contents(const Image& image, size_t most) {
  if (image.code.kind == Kind::ptx)
    return ptx_contents(decompress(image).all(), most);
  if (image.code.kind == Kind::tile)
    return tile_contents(decompress(image).all());
  if (image.code.kind != Kind::sass)
    return {};
  const Source cubin = decompress(image);
  if (!is_cubin(cubin.peek(0, 64)))
    throw Error("corrupt: its " + image.code.str() + " image is not a cubin");
  return cubin_contents(cubin, most);
}

Contents read_contents(const Fatbin& fatbin, size_t most) {
  std::multimap<uint64_t, const Image*> by_size;
  for (const Image& image : fatbin.images)
    by_size.emplace(image.size, &image);
  Contents found;
  for (const auto& [size, image] : by_size) {
    // What cannot be read may be needed.
    const bool exports = found.exports || image->code.kind == Kind::lto;
    const bool has_variables = found.has_variables;
    found = read_contents(*image, most);
    found.has_variables = found.has_variables || has_variables;
    found.exports = found.exports || exports;
    if (!found.kernels.empty())
      break;
  }
  return found;
}

} // namespace cuda_arch
