# Report: findings as messages, the status block, and the JSON report.

# The message for the plan's findings of one severity and topic.
function(_cuda_arch_plan_message out severity topic)
  _cuda_arch_finding_gpus(gpus "${plan_findings}" "${severity} ${topic}")
  set(codes "${plan_codes}")
  set(code_lines "")
  if(request_codes AND topic MATCHES "^unsupported-arch|:list")
    set(codes "${request_codes}")
  endif()
  if(plan_policy STREQUAL "list" OR topic MATCHES "^(not-covered|ptx-too-new)")
    _cuda_arch_spell(entries "${codes}")
    _cuda_arch_shown(entries "${entries}")
    _cuda_arch_describe_source(source)
    _cuda_arch_describe_codes(words "${codes}")
    set(code_lines "List     ${entries} (${source})\nCode     ${words}\n")
  endif()
  _cuda_arch_explain(text ${topic} "${gpus}" "${codes}" "${code_lines}")

  if(severity STREQUAL "warning" AND NOT gpus)
    _cuda_arch_spell(entries "${plan_codes}")
    string(APPEND text "The build goes on with ${entries}.\n")
  elseif(severity STREQUAL "warning" AND NOT topic MATCHES ":")
    string(APPEND text "The build goes on, but will not run there.\n")
  endif()
  if(severity STREQUAL "error" OR NOT topic MATCHES "^unsupported-arch|:list")
    _cuda_arch_ways_out(ways "${plan_findings}" ${severity} ${topic})
    string(APPEND text "${ways}")
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Prints a warning, or adds an error to `errors` for _cuda_arch_stop.
function(_cuda_arch_emit severity topic text)
  string(REGEX REPLACE ":.*" "" reason ${topic})
  _cuda_arch_tagged(text ${reason} "${text}")
  if(severity STREQUAL "error")
    set(errors "${errors}${text}\n" PARENT_SCOPE)
  else()
    message(WARNING "${text}")
  endif()
endfunction()

# Stops if there are `errors`. The last report would describe a build that no longer configures.
function(_cuda_arch_stop)
  if(NOT errors STREQUAL "")
    if(NOT CMAKE_SCRIPT_MODE_FILE)
      file(REMOVE "${CMAKE_BINARY_DIR}/CudaArchSelect.json")
    endif()
    message(FATAL_ERROR "${errors}")
  endif()
endfunction()

# Prints the plan's warnings, and stops at its errors. Equal findings share one message.
function(_cuda_arch_report_findings)
  if(NOT plan_findings)
    return()
  endif()
  _cuda_arch_need(Explain Trial WaysOut)
  set(errors "")
  set(groups "${plan_findings}")
  list(TRANSFORM groups REPLACE "^([^ ]+ [^ ]+) .*$" "\\1")
  list(REMOVE_DUPLICATES groups)
  foreach(group IN LISTS groups)
    string(REPLACE " " ";" group "${group}")
    _cuda_arch_plan_message(text ${group})
    _cuda_arch_emit(${group} "${text}")
  endforeach()
  _cuda_arch_stop()
endfunction()

# Prints what was chosen, and for what. `applied` is false where only the audit will use it.
function(_cuda_arch_report_status applied)
  _cuda_arch_answer(answer cmake)
  _cuda_arch_describe_source(source)
  _cuda_arch_describe_setting(setting "")
  _cuda_arch_describe_hidden(hidden)
  if(applied)
    set(text "CudaArchSelect: building for ${answer}\nPolicy   ${plan_policy} (${source})\n")
  else()
    set(text "CudaArchSelect: auditing the project's own flags, where it would choose ${answer}\n")
  endif()
  string(APPEND text "${setting}${hidden}")
  if(applied AND plan_codes)
    _cuda_arch_describe_codes(codes "${plan_codes}")
    string(APPEND text "Code     ${codes}\n")
  endif()
  foreach(note IN LISTS plan_notes)
    _cuda_arch_unescape(note "${note}")
    string(APPEND text "Note     ${note}\n")
  endforeach()
  string(STRIP "${text}" text)
  if(CMAKE_SCRIPT_MODE_FILE)
    string(REPLACE "\n" "\n  " text "${text}")
    message(NOTICE "${text}") # stdout is for the answer
  else()
    string(REPLACE "\n" "\n--   " text "${text}")
    message(STATUS "${text}")
  endif()
endfunction()

# The report's "driver" object, from the gpu_ variables.
function(_cuda_arch_json_driver out)
  string(REPLACE "+" "" cuda "${gpu_cuda}")
  _cuda_arch_json_string(cuda "${cuda}")
  _cuda_arch_json_string(version "${gpu_version}")
  set(${out} "{\"cuda\": ${cuda}, \"version\": ${version}}" PARENT_SCOPE)
endfunction()

# GPUs as a JSON array, each with what it does with the plan.
function(_cuda_arch_json_gpus out gpus)
  set(text "")
  set(separator "")
  foreach(gpu IN LISTS gpus)
    string(REGEX MATCH "^(.*)[|]([^|]*)[|]([^|]*)$" fields "${gpu}")
    string(MD5 key "${CMAKE_MATCH_1}")
    _cuda_arch_unescape(name "${CMAKE_MATCH_2}")
    _cuda_arch_unescape(file "${CMAKE_MATCH_3}")
    if(NOT DEFINED _cuda_arch_shared_${key})
      _cuda_arch_gpu_fields("${gpu}")
      _cuda_arch_dotted(cc ${gpu_cc})
      _cuda_arch_json_driver(driver)
      _cuda_arch_verdict(verdict "${gpu}" "${plan_codes}")
      string(REGEX REPLACE "^.*:" "" verdict ${verdict})
      if(plan_policy STREQUAL "off")
        set(verdict unverified)
      endif()
      set(
        _cuda_arch_shared_${key}
        "\"capability\": \"${cc}\", \"verdict\": \"${verdict}\", \"driver\": ${driver}"
      )
    endif()
    _cuda_arch_json_string(name "${name}")
    _cuda_arch_json_string(file "${file}")
    string(
      APPEND text
      "${separator}\n    {\"name\": ${name}, ${_cuda_arch_shared_${key}}, \"file\": ${file}}"
    )
    set(separator ",")
  endforeach()
  set(${out} "[${text}]" PARENT_SCOPE)
endfunction()

# The JSON report (docs/reference.md). It also serves as a machine file for the oldest driver.
function(_cuda_arch_json_report out)
  set(oldest "${machine_driver}")
  set(level 999)
  _cuda_arch_distinct(distinct "${machine_gpus}")
  foreach(gpu IN LISTS distinct)
    _cuda_arch_gpu_fields("${gpu}")
    if(gpu_cuda AND gpu_cuda VERSION_LESS level)
      set(oldest "${gpu}")
      set(level ${gpu_cuda})
    endif()
  endforeach()
  _cuda_arch_gpu_fields("${oldest}")
  _cuda_arch_json_driver(driver)

  _cuda_arch_answer(entries cmake)
  _cuda_arch_json_array(architectures "${entries}")
  set(source "${request_source}")
  if(source STREQUAL "")
    set(source policy)
  endif()
  _cuda_arch_json_string(compiler "${toolkit_compiler}")
  _cuda_arch_json_gpus(gpus "${machine_gpus}")
  _cuda_arch_json_gpus(hidden "${machine_hidden}")
  set(reasons "${plan_findings}")
  list(TRANSFORM reasons REPLACE "^[^ ]+ ([^ :]+).*$" "\\1")
  list(REMOVE_DUPLICATES reasons)
  _cuda_arch_json_array(warnings "${reasons}")
  _cuda_arch_json_array(notes "${plan_notes}")
  string(
    CONFIGURE
      [[{
  "schema": 1,
  "architectures": @architectures@,
  "policy": "@plan_policy@",
  "source": "@source@",
  "toolkit": {"version": "@toolkit_version@", "compiler": @compiler@},
  "detection": "@machine_status@",
  "driver": @driver@,
  "gpus": @gpus@,
  "hidden": @hidden@,
  "warnings": @warnings@,
  "notes": @notes@
}]]
    text
    @ONLY
  )
  set(${out} "${text}" PARENT_SCOPE)
endfunction()
