#include "binary/elf.hpp"
#include "binary/image.hpp"

namespace cuda_arch {
namespace {

// The layout that CUDA 12.8 brought for Blackwell, and 13.0 for all.
bool has_new_abi(const Elf& elf) {
  return elf.header.e_ident[EI_ABIVERSION] >= 8;
}

Code code_of(const Elf& elf) {
  const uint32_t flags = elf.header.e_flags;
  if (!has_new_abi(elf))
    return {Kind::sass, static_cast<int>(flags & 0xFF),
            flags & 0x800 ? Variant::specific : Variant::plain};

  Code code{Kind::sass, static_cast<int>(flags >> 8 & 0xFF)};
  const std::string command = elf.bytes(".note.nv.tkinfo");
  // CUDA 12 marks `a` code with a flag, CUDA 13 with an attribute. Only the command line shows `f`.
  if (flags & 8 || starts_with(elf.bytes(".nv.compat"), "\x02\x09\x01") ||
      contains(command, code.str() + "a"))
    code.variant = Variant::specific;
  else if (contains(command, code.str() + "f"))
    code.variant = Variant::family;
  return code;
}

Version toolkit_of(const Elf& elf) {
  if (has_new_abi(elf))
    return Version::parse(before(after(elf.bytes(".note.nv.tkinfo"), ", release "), ","));
  const auto number = static_cast<int>(elf.header.e_version % 1000); // 129 for 12.9
  return {number / 10, number % 10};
}

} // namespace

bool is_cubin(Text head) {
  return Elf::is_elf(head) && head.size() >= 20 && field<uint16_t>(head, 18) == EM_CUDA;
}

Image cubin_image(const Source& file) {
  Image image;
  image.code = code_of(Elf(file));
  image.size = file.size();
  image.payload = file;
  return image;
}

Contents cubin_contents(const Source& file, size_t most) {
  constexpr unsigned kEntryPoint = 0x10;
  const Elf elf(file);
  Contents contents;
  contents.most = most;
  contents.toolkit = toolkit_of(elf);
  elf.each_symbol([&](Text name, const Elf64_Sym& symbol) {
    if (symbol.st_shndx == SHN_UNDEF)
      return;
    if (symbol.type() == STT_FUNC && symbol.st_other & kEntryPoint)
      contents.add_kernel(name);
    contents.has_variables = contents.has_variables || symbol.type() == STT_OBJECT;
    contents.exports = contents.exports || symbol.binding() == STB_GLOBAL;
  });
  return contents;
}

} // namespace cuda_arch
