include("${CMAKE_CURRENT_LIST_DIR}/Expect.cmake")
_cuda_arch_use(
  architectures/Table architectures/Gpu choose/Choose architectures/Rule decision/Fixes
)

set(request.minimum 0)
set(request.ptx ON)
set(request.variant plain)
_cuda_arch_table_toolkit(cuda12 12.4)
_cuda_arch_table_toolkit(cuda13 13.0)

expect(86-real code_for 86 request cuda12)
expect(90-virtual code_for 120 request cuda12)
expect(103-real code_for 107 request cuda13)
expect("" code_for 61 request cuda13)
expect("75-real;89-real;89-virtual" choose_native "75;89" request cuda12)
expect("90a-real" vary 90-real specific 90 FALSE cuda12)
expect("90-real;90a-real" vary 90-real specific 90 TRUE cuda12)
expect("100-real;100a-real" vary 100-real specific "100;103" FALSE cuda13)

_cuda_arch_gpu(hopper 90 12.2 "" declared "" "")
expect(sass verdict "${hopper}" 90-real request cuda12)
expect(ptx-too-new verdict "${hopper}" 80-virtual request cuda12)
expect(not-covered verdict "${hopper}" 80-real request cuda12)
expect(driver-too-old verdict "${hopper}" 90-real request cuda13)

_cuda_arch_gpu(thor 110 "" "" named Thor "")
_cuda_arch_renumber(older "${thor}" 12.9)
expect(101 gpu_capabilities "${older}")
expect("${thor}" renumber "${older}" 13.0)

_cuda_arch_gpu(pascal 61 "" "" declared "" "")
_cuda_arch_gpu(orin 87 "" "" declared "" "")
expect("driver 580 or newer (CUDA 13.0)" driver_to_install 13.0 "${hopper}")
expect("a driver of branch 580, the last for this GPU" driver_to_install 13.0 "${pascal}")
expect("a JetPack with CUDA 12.6 or newer" driver_to_install 12.6 "${orin}")

_cuda_arch_gpu(nano 53 "" "" declared "" "")
_cuda_arch_gpu(nano_at_its_limit 53 10.2 "" declared "" "")
set(problem.machine.gpus "${nano}")
set(problem.affected "${nano}")
expect("${nano_at_its_limit}" gpus_after problem "" 12.9 FALSE)
expect(none gpus_after problem 11.0 "" FALSE)
