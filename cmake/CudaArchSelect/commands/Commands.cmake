# The public commands. Their work is in files that are loaded on first use.

#[=======================================================================[.rst:
.. command:: cuda_arch_target

  .. code-block:: cmake

    cuda_arch_target(<target> [MINIMUM <cc>] [SUPPORTS <arch>...]
                     [VARIANT <variant>] [RESULT <var>])

  Narrows a target's ``CUDA_ARCHITECTURES`` to what its code can use. The GPUs
  that this leaves out are not held against the target.

  ``MINIMUM``
    Leave out lower capabilities.
  ``SUPPORTS``
    For each capability that the build serves, take the best of these that
    loads on it.
  ``VARIANT``
    ``plain``, ``family`` or ``specific``, for this target alone.
  ``RESULT``
    Gets the target's list. If nothing is left it is empty and the target is
    not changed; without ``RESULT`` that is an error.
#]=======================================================================]
function(cuda_arch_target target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MINIMUM;VARIANT;RESULT" "SUPPORTS")
  _cuda_arch_use(commands/Arguments commands/Target)
  set(usage "<target> [MINIMUM <cc>] [SUPPORTS <arch>...] [VARIANT <variant>] [RESULT <var>]")
  _cuda_arch_check_arguments(cuda_arch_target "${usage}" arg)
  _cuda_arch_check_target(target cuda_arch_target "${target}")
  _cuda_arch_current(id)
  _cuda_arch_narrow_target(entries ${target} arg ${id})
  _cuda_arch_tell()
  if(DEFINED arg_RESULT)
    set(${arg_RESULT} "${entries}" PARENT_SCOPE)
  endif()
endfunction()

#[=======================================================================[.rst:
.. command:: cuda_arch_format

  .. code-block:: cmake

    cuda_arch_format(<var> <format> [<arch>...])

  Sets ``<var>`` to the build's architectures, or to the given ones, as a list
  in one of the formats ``cmake``, ``plain``, ``nvcc``, ``clang``, ``torch``,
  ``msbuild`` or ``json``. It also works where the CUDA language is not
  enabled, as in ``FindCUDA`` projects.
#]=======================================================================]
function(cuda_arch_format variable format)
  _cuda_arch_use(explain/Answer commands/FormatList)
  set(formats cmake plain nvcc clang torch msbuild json)
  _cuda_arch_keyword(format "The format in cuda_arch_format" "${format}" "${formats}")
  _cuda_arch_list_needs_decision(needs_decision "${ARGN}")
  set(id "")
  if(ARGC EQUAL 2 OR format STREQUAL "json" OR needs_decision)
    _cuda_arch_current(id)
  endif()
  if(ARGC EQUAL 2)
    _cuda_arch_load(decision ${id})
    _cuda_arch_answer(answer ${format} decision)
  else()
    _cuda_arch_format_list(answer ${format} "${ARGN}" "${id}")
  endif()
  _cuda_arch_tell()
  set(${variable} "${answer}" PARENT_SCOPE)
endfunction()

#[=======================================================================[.rst:
.. command:: cuda_arch_verify

  .. code-block:: cmake

    cuda_arch_verify(<target>)

  After each link, fails the build if the binary or a library that it loads
  holds code that the build's GPUs cannot load. Needs the ``cuda-arch`` tool:
  the installed one, one on ``PATH``, or else it is built.
#]=======================================================================]
function(cuda_arch_verify target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "")
  _cuda_arch_use(commands/Arguments commands/Verify)
  _cuda_arch_check_arguments(cuda_arch_verify <target> arg)
  _cuda_arch_check_target(target cuda_arch_verify "${target}")
  _cuda_arch_current(id)
  _cuda_arch_add_verify(${target} ${id})
endfunction()

#[=======================================================================[.rst:
.. command:: cuda_arch_guard

  .. code-block:: cmake

    cuda_arch_guard(<target>)

  Lets the target's sources include ``<cuda_arch/guard.hpp>`` and call
  ``cuda_arch::diagnose()`` or ``cuda_arch::require()``, which ask the driver
  whether the GPU loads the target's code and say what to do if it does not.
#]=======================================================================]
function(cuda_arch_guard target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "")
  _cuda_arch_use(commands/Arguments commands/Guard)
  _cuda_arch_check_arguments(cuda_arch_guard <target> arg)
  _cuda_arch_check_target(target cuda_arch_guard "${target}")
  if(NOT CMAKE_CUDA_COMPILER_LOADED)
    set(fix "To fix: call enable_language(CUDA) before it.")
    _cuda_arch_say(error bad-input "cuda_arch_guard needs the CUDA language." "${fix}")
    _cuda_arch_tell()
  endif()
  _cuda_arch_current(id)
  _cuda_arch_add_guard(${target} ${id})
endfunction()
