// What the listener needs of the process that it is in: host_linux.cpp or host_windows.cpp.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cuda_arch::listener {

uint64_t own_process();
uint64_t own_thread();

// A copy, to be freed, of an environment variable. Null if it is not set.
char* copy_variable(const char* name);

// Of the driver that is loaded, or null.
void* driver_function(const char* name);
// Loads the library. Null if it or the function is missing.
void* library_function(const char* path, const char* name);

// Changes whenever a library is loaded or unloaded.
uint64_t library_generation();
// How many have been unloaded. Windows does not tell.
uint64_t libraries_unloaded();

// Return addresses, from the innermost. Returns how many there are.
int read_stack(void** frames, int most);

// Both return whether they could. The bytes of one call stay together.
bool open_records(const char* path);
bool append_records(const char* bytes, size_t size);

// With exit code 1, and no clean-up, as the driver is in the middle of a call.
[[noreturn]] void end_process();

} // namespace cuda_arch::listener
