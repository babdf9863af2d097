# Stepping in while CMake looks for a toolkit, through variables that its own modules touch at the
# right moment. CMake reads a watched value again as code, so none may ever hold a backslash.

# Watches for each way in which CMake looks for a toolkit. These callbacks only look for a reason to
# step in, so that a healthy configure loads nothing more.
function(_cuda_arch_watch_toolkit)
  variable_watch(CMAKE_FIND_PACKAGE_NAME _cuda_arch_before_package)
  variable_watch(_D_CMAKE_GENERATOR_INSTANCE _cuda_arch_before_check)
  if(NOT CMAKE_HOST_WIN32)
    variable_watch(CMAKE_CUDA_COMPILER_INIT _cuda_arch_after_exported)
  endif()
  variable_watch(CMAKE_CUDA_COMPILER_ID_RUN _cuda_arch_after_search)
  variable_watch(CMAKE_CUDA_COMPILER_ID_RESULT _cuda_arch_after_attempt)
  variable_watch(CMAKE_CUDA_COMPILER_LOADED _cuda_arch_after_recall)
endfunction()

# find_package begins.
function(_cuda_arch_before_package name access value)
  if(access STREQUAL "MODIFIED_ACCESS" AND value MATCHES "^CUDA(Toolkit)?$")
    _cuda_arch_owner(owner)
    _cuda_arch_is_selecting(selecting)
    if(owner AND selecting)
      _cuda_arch_use(toolkit/HandOver)
      if(value STREQUAL "CUDA")
        _cuda_arch_hand_to_find_cuda()
      else()
        _cuda_arch_hand_to_find_toolkit()
      endif()
      _cuda_arch_tell()
    endif()
  endif()
endfunction()

# check_language is about to start its process.
function(_cuda_arch_before_check name access)
  _cuda_arch_owner(owner)
  _cuda_arch_variable(description _desc)
  if(owner AND access STREQUAL "MODIFIED_ACCESS" AND description MATCHES " CUDA compiler$")
    _cuda_arch_is_selecting(selecting)
    _cuda_arch_variable(cxx CMAKE_CXX_COMPILER)
    cmake_path(GET cxx PARENT_PATH beside)
    find_program(
      _cuda_arch_usual nvcc PATHS "${beside}" ENV CUDA_PATH PATH_SUFFIXES bin NO_CACHE
      NO_CMAKE_PATH NO_CMAKE_SYSTEM_PATH NO_CMAKE_FIND_ROOT_PATH
    )
    _cuda_arch_environment(exported CUDACXX)
    if(selecting OR NOT (_cuda_arch_usual OR exported))
      _cuda_arch_use(toolkit/HandOver)
      _cuda_arch_hand_to_check()
      _cuda_arch_tell()
      variable_watch(_CHECK_COMPILER_STATUS _cuda_arch_after_check) # set once it has its answer
    endif()
  endif()
endfunction()

# CMake has looked for the program in CUDACXX.
function(_cuda_arch_after_exported name access value file)
  if(access STREQUAL "MODIFIED_ACCESS" AND value STREQUAL "")
    _cuda_arch_owner(owner)
    if(owner AND file MATCHES "/CMakeDetermineCUDACompiler.cmake$")
      _cuda_arch_use(toolkit/SetupFaults)
      set(why "CUDACXX names it, but it does not exist.")
      _cuda_arch_refuse_absent("$ENV{CUDACXX}" "${why}")
      _cuda_arch_tell()
    endif()
  endif()
endfunction()

# CMake has looked for the compiler, and will identify it next unless that was done for it.
function(_cuda_arch_after_search name access value file)
  _cuda_arch_owner(owner)
  if(owner AND access MATCHES "READ" AND NOT value AND file MATCHES "/CMakeDetermineCUDACompiler")
    _cuda_arch_is_selecting(selecting)
    _cuda_arch_variable(compiler CMAKE_CUDA_COMPILER)
    cmake_path(GET compiler PARENT_PATH folder)
    set(target "") # of a link outside its toolkit; Clang's and ccache's do no harm
    if(IS_SYMLINK "${compiler}" AND NOT EXISTS "${folder}/nvcc.profile")
      get_filename_component(target "${compiler}" REALPATH)
    endif()
    if(selecting OR target MATCHES "/nvcc$" OR NOT EXISTS "${compiler}")
      _cuda_arch_use(toolkit/HandOver)
      _cuda_arch_hand_to_language(taken)
      _cuda_arch_tell()
      set(CMAKE_CUDA_COMPILER "${taken.compiler}" PARENT_SCOPE)
      if(NOT taken.host STREQUAL "")
        set(CMAKE_CUDA_HOST_COMPILER "${taken.host}" PARENT_SCOPE)
      endif()
    endif()
  endif()
endfunction()

# CMake has tried to compile with nvcc. Only the first attempt has the user's flags, so it decides.
# A refusal waits until CMake has left its functions, whose frames would bury it.
function(_cuda_arch_after_attempt name access value)
  # cmake-lint: disable=C0103
  if(access STREQUAL "MODIFIED_ACCESS" AND NOT value STREQUAL "0")
    _cuda_arch_owner(owner)
    get_property(decided GLOBAL PROPERTY _cuda_arch_host_was_tried SET)
    if(owner AND NOT decided)
      _cuda_arch_use(toolkit/SetupFaults)
      _cuda_arch_variable(output CMAKE_CUDA_COMPILER_ID_OUTPUT)
      _cuda_arch_refuse_rejected_host("${CMAKE_CUDA_COMPILER}" "${output}" FALSE)
      set_property(GLOBAL PROPERTY _cuda_arch_host_was_tried TRUE)
    endif()
    _cuda_arch_queued_errors(errors)
    if(errors)
      variable_watch(_CMAKE_PROCESSING_LANGUAGE _cuda_arch_after_identification)
      set(__compiler_id_require_success FALSE PARENT_SCOPE) # holds back CMake's own error
    endif()
  endif()
endfunction()

# Stops with the refusal that waited.
function(_cuda_arch_after_identification)
  if(CMAKE_CUDA_COMPILER_LIST STREQUAL "nvcc") # CMake found it, and should look again next time
    unset(CMAKE_CUDA_COMPILER CACHE)
  endif()
  _cuda_arch_tell()
endfunction()

# CMake has read what this build folder knows of the compiler.
function(_cuda_arch_after_recall name access value file)
  if(access STREQUAL "MODIFIED_ACCESS" AND file MATCHES "/CMakeCUDACompiler.cmake$")
    _cuda_arch_owner(owner)
    _cuda_arch_variable(compiler CMAKE_CUDA_COMPILER)
    if(owner AND NOT EXISTS "${compiler}" AND NOT EXISTS "${compiler}.exe")
      _cuda_arch_use(toolkit/SetupFaults)
      set(why "This build folder uses it, but it is gone.")
      _cuda_arch_refuse_absent("${compiler}" "${why}")
      _cuda_arch_tell()
    endif()
  endif()
endfunction()
