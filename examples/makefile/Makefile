# Needs CMake installed, but no CMake project. Settings go in the environment or after make:
#   make CUDA_ARCH_GPUS=8.6
NVCC ?= nvcc
ROOT ?= ../..

hello: $(ROOT)/examples/hello/hello.cu arch-flags
	"$(NVCC)" $$(cat arch-flags) $< -o $@

# Asked at every make, but replaced only when the answer changes. A refusal stops the build.
arch-flags: FORCE
	cmake -DCMAKE_CUDA_COMPILER="$(NVCC)" -DCUDA_ARCH_FORMAT=nvcc -P $(ROOT)/cmake/CudaArchSelect.cmake > $@.new
	cmp -s $@.new $@ && rm $@.new || mv $@.new $@

.PHONY: FORCE
