// Linux does not say whether a signal was sent to a process or to its group. An idle process in
// our group tells the two apart, as it gets only those of the second kind.
#pragma once

namespace cuda_arch::witness {

// Without one, as when there is no room for another process, no signal was seen.
void start();
void stop();

// Whether it got the signal too. For use in a handler.
bool has_seen(int number);

} // namespace cuda_arch::witness
