#include "build/preload.hpp"

#include "child/preload.hpp"

namespace cuda_arch {

extern const Text kHookLibrary;

namespace {

constexpr const char* kHookLink = "cuda-arch-hook-before-libasan.so";

} // namespace

std::string with_hook(const std::string& preload) {
  const std::string others = without_hook(preload);
  return (others.empty() ? "" : others + ":") +
         place_preloadable("hook.so", kHookLink, kHookLibrary).entry;
}

std::string without_hook(const std::string& preload) {
  Strings others;
  const std::string entries = replace_all(preload, ":", " ");
  for (const Text entry : words(entries))
    if (!ends_with(entry, kHookLink))
      others.emplace_back(entry);
  return join(others, ":");
}

} // namespace cuda_arch
