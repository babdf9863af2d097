// Between UTF-8 and the text of Windows, without the C++ runtime.
#pragma once

#include <windows.h>

namespace cuda_arch::listener {

struct Wide {
  static constexpr int kSize = 2048;
  wchar_t text[kSize + 1] = {};

  Wide() = default;
  explicit Wide(const char* from) { MultiByteToWideChar(CP_UTF8, 0, from, -1, text, kSize); }
};

struct Narrow {
  static constexpr int kSize = 3 * Wide::kSize;
  char text[kSize + 1] = {};

  explicit Narrow(const wchar_t* from) {
    WideCharToMultiByte(CP_UTF8, 0, from, -1, text, kSize, nullptr, nullptr);
  }
};

} // namespace cuda_arch::listener
