# Product names as names.json has them; declared/LooseNames.cmake takes other spellings.
#
# A name is compared by its *key*: lower case, without "NVIDIA", spaces, hyphens, underscores and
# parentheses. Failing that, its *bare* key counts, which also lacks GeForce, Tesla and Quadro. The
# table is searched as text, made into keys all at once: walking it as JSON takes over a second.

# Turns a name, or the whole table, into keys.
function(_cuda_arch_name_keys out out_bare text)
  string(TOLOWER "${text}" text)
  foreach(noise IN ITEMS " " "-" "_" "(" ")" nvidia)
    string(REPLACE "${noise}" "" text "${text}")
  endforeach()
  set(${out} "${text}" PARENT_SCOPE)
  foreach(brand IN ITEMS geforce tesla quadro)
    string(REPLACE ${brand} "" text "${text}")
  endforeach()
  set(${out_bare} "${text}" PARENT_SCOPE)
endfunction()

# The table in one of its forms: keys or bare.
function(_cuda_arch_name_table out form)
  get_property(loaded GLOBAL PROPERTY _cuda_arch_name_table_keys SET)
  if(NOT loaded)
    _cuda_arch_table_member(names names)
    _cuda_arch_name_keys(keys bare "${names}")
    set_property(GLOBAL PROPERTY _cuda_arch_name_table_keys "${keys}")
    set_property(GLOBAL PROPERTY _cuda_arch_name_table_bare "${bare}")
  endif()
  get_property(text GLOBAL PROPERTY _cuda_arch_name_table_${form})
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# The capabilities that the table gives a name: none, one or several.
function(_cuda_arch_exact_name out name)
  _cuda_arch_name_keys(keys bare "${name}")
  set(forms keys)
  if(NOT bare MATCHES "^([0-9]*|gpu)$") # "6000" alone is no name
    list(APPEND forms bare)
  endif()
  set(rows "")
  foreach(form IN LISTS forms)
    if(rows STREQUAL "" AND "${${form}}" MATCHES "^[a-z0-9.+/]+$")
      string(REGEX REPLACE "([.+])" "[\\1]" pattern "${${form}}")
      _cuda_arch_name_table(table ${form})
      string(REGEX MATCHALL "\"${pattern}\":\\[[^]]*]" rows "${table}")
    endif()
  endforeach()
  string(REGEX REPLACE "\"[^\"]*\":" "" rows "${rows}")
  string(REGEX MATCHALL "[0-9.]+" found "${rows}")
  string(REPLACE "." "" found "${found}")
  _cuda_arch_numbers(found "${found}")
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# The bare keys of those among many texts that the table has, found at once.
function(_cuda_arch_exact_names out texts)
  _cuda_arch_name_keys(ignored texts "${texts}")
  _cuda_arch_name_table(table bare)
  string(REPLACE "\":[" "=" table "${table}")
  string(REGEX MATCHALL "\"[0-9]*[a-z][^\"=]*=" keys "${table}")
  string(REGEX REPLACE "[\"=]" "" keys "${keys}")
  set(absent "${keys}")
  list(REMOVE_ITEM absent "" ${texts})
  list(REMOVE_ITEM keys gpu ${absent})
  set(${out} "${keys}" PARENT_SCOPE)
endfunction()

# The capabilities that a name may mean, as the table has it or, failing that, as people type it.
function(_cuda_arch_look_up_name out name)
  _cuda_arch_exact_name(meanings "${name}")
  if(meanings STREQUAL "")
    _cuda_arch_use(declared/LooseNames)
    _cuda_arch_loose_name(meanings rows "${name}")
  endif()
  set(${out} "${meanings}" PARENT_SCOPE)
endfunction()
