# projects.json: the projects that take their architectures from variables of their own. Each key is
# the name in a project() call, and each entry may have:
#
# variables     for each, the form of its value; see _cuda_arch_value_in_form
# options       in their place, switches that end in a capability, of which one may be on
# environment   an environment variable that does the same
# sign          a variable that it sets before it reads those, also when it is found as a package
# if            the switch under which it calls nvcc without enabling CUDA, or before it does
# only_flags    whether it derives nothing but flags from them, so that force needs no say in them

_cuda_arch_use(architectures/Format)

# The names of the projects in the table.
function(_cuda_arch_known_projects out)
  _cuda_arch_table_member(text projects)
  string(REGEX MATCHALL "\n  \"[^\"]+" names "${text}")
  list(TRANSFORM names REPLACE "^[^\"]*\"" "")
  set(${out} "${names}" PARENT_SCOPE)
endfunction()

# A project's `environment`, `sign`, `if` and `only_flags`, its `variables` or options, and their
# `forms`.
function(_cuda_arch_known_project out name)
  _cuda_arch_table_member(entry projects ${name})
  foreach(field IN ITEMS environment sign if only_flags variables options)
    _cuda_arch_json_member(entry.${field} "${entry}" ${field})
    set(${out}.${field} "${entry.${field}}" PARENT_SCOPE)
  endforeach()
  string(REGEX MATCHALL "[-A-Za-z0-9_]+" variables "${entry.options}")
  string(REGEX MATCHALL "[-A-Za-z0-9_]+" pairs "${entry.variables}")
  set(forms "")
  while(pairs)
    list(POP_FRONT pairs variable form)
    list(APPEND variables ${variable})
    list(APPEND forms ${form})
  endwhile()
  _cuda_arch_return_variables(${out} variables forms)
endfunction()

# Codes in one of these forms:
#
# plain        86;90
# lowest       86
# lowest-sm    sm_86
# specific     86;90a, for projects whose best kernels need the a architecture
# dotted       8.6;9.0
# dotted-ptx   the same, of the PTX alone
# findcuda     the same, but 9.0 at most, as FindCUDA's parser stops there
# torch        8.6;9.0+PTX
function(_cuda_arch_value_in_form out form codes toolkit)
  if(form STREQUAL "dotted-ptx")
    list(FILTER codes INCLUDE REGEX "virtual")
  endif()
  _cuda_arch_numbers(entries "${codes}")
  if(form STREQUAL "torch")
    _cuda_arch_format(entries torch "${codes}")
  elseif(form MATCHES "^lowest")
    list(GET entries 0 entries)
    if(form STREQUAL "lowest-sm")
      string(PREPEND entries sm_)
    endif()
  elseif(form STREQUAL "specific")
    foreach(architecture IN LISTS ${toolkit}.architectures)
      if(architecture MATCHES "^([0-9]+)a$")
        list(TRANSFORM entries REPLACE "^${CMAKE_MATCH_1}$" ${architecture})
      endif()
    endforeach()
  elseif(NOT form STREQUAL "plain")
    if(form STREQUAL "findcuda")
      list(TRANSFORM entries REPLACE "^...$" 90)
      list(REMOVE_DUPLICATES entries)
    endif()
    _cuda_arch_dotted(entries "${entries}")
  endif()
  set(${out} "${entries}" PARENT_SCOPE)
endfunction()

# The `names` of the variables that give a known project some codes, and for each its value. Of
# options it is the best one that serves the lowest capability, if any does.
function(_cuda_arch_project_values out project codes toolkit)
  set(names "")
  if(${project}.forms)
    set(names ${${project}.variables})
    foreach(name form IN ZIP_LISTS names ${project}.forms)
      _cuda_arch_value_in_form(value ${form} "${codes}" ${toolkit})
      set(${out}.${name} "${value}" PARENT_SCOPE)
    endforeach()
  else()
    string(REGEX MATCH "^[0-9]+" lowest "${codes}")
    foreach(name IN LISTS ${project}.variables)
      string(REGEX MATCH "[0-9]+$" number ${name})
      _cuda_arch_loads(loads ${number}-real ${lowest})
      if(loads)
        set(names ${name})
        set(${out}.${name} ON PARENT_SCOPE)
      endif()
    endforeach()
  endif()
  set(${out}.names "${names}" PARENT_SCOPE)
endfunction()
