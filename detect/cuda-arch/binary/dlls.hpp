// Finding a program's DLLs as Windows would, without running anything.
#pragma once

#include "binary/loader.hpp"

namespace cuda_arch {

// In the order of loading, without the driver's own. A file that is no sound Windows program or
// DLL needs none.
std::vector<Library> imported_dlls(const std::string& path);

// Where Windows finds a name for the DLL at `path`, if it starts in that one's folder, or nothing.
std::string find_dll(const std::string& path, uint16_t machine, const std::string& name);

bool is_in_windows_folder(const std::string& path);

// As is_system_library.
bool is_system_dll(Text name);

} // namespace cuda_arch
