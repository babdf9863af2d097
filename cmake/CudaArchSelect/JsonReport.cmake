# The JSON report. Pure.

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
  _cuda_arch_notes(notes)
  _cuda_arch_json_array(notes "${notes}")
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
