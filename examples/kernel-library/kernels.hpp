#pragma once

// Doubles a number on the GPU. Returns the name of the kernel that did it, or nullptr on an error.
const char* double_on_gpu(int& number);

// The kernels' launchers. `number` is in device memory.
void launch_generic(int* number);
void launch_hopper(int* number);
