// The two ways in which a loaded file goes unseen, where the listener is preloaded to hear of them.
// departures_linux.cpp calls these, and listener.cpp has them.
#pragma once

namespace cuda_arch::listener {

void before_unload();
// Also called from signal handlers, and between vfork and exec.
void before_abrupt_exit();

} // namespace cuda_arch::listener
