# The JSON report (docs/reference.md).

# The "driver" object for a GPU.
function(_cuda_arch_json_driver out gpu)
  _cuda_arch_gpu_fields(gpu "${gpu}")
  string(REGEX REPLACE "^.*[+]$" "" cuda "${gpu.cuda}") # a lower bound is not the version
  _cuda_arch_json_string(cuda "${cuda}")
  _cuda_arch_json_string(version "${gpu.version}")
  set(${out} "{\"cuda\": ${cuda}, \"version\": ${version}}" PARENT_SCOPE)
endfunction()

# The members of a GPU's object, but for its file.
function(_cuda_arch_json_gpu out gpu decision)
  _cuda_arch_gpu_fields(gpu "${gpu}")
  _cuda_arch_json_string(name "${gpu.name}")
  _cuda_arch_dotted(cc ${gpu.cc})
  _cuda_arch_json_driver(driver "${gpu}")
  set(codes "${${decision}.plan.codes}")
  _cuda_arch_verdict(verdict "${gpu}" "${codes}" ${decision}.request ${decision}.toolkit)
  if(verdict MATCHES ":unverified" OR ${decision}.plan.policy STREQUAL "off")
    set(verdict unverified)
  endif()
  set(text "\"name\": ${name}, \"capability\": \"${cc}\", \"verdict\": \"${verdict}\"")
  set(${out} "${text}, \"driver\": ${driver}" PARENT_SCOPE)
endfunction()

# GPUs as a JSON array, each with what it does with the plan.
function(_cuda_arch_json_gpus out gpus decision)
  set(text "")
  set(separator "")
  foreach(gpu IN LISTS gpus)
    _cuda_arch_split_off_file(gpu file "${gpu}")
    string(MD5 key "${gpu}")
    if(NOT DEFINED members.${key})
      _cuda_arch_json_gpu(members.${key} "${gpu}" ${decision})
    endif()
    _cuda_arch_unescape(file "${file}")
    _cuda_arch_json_string(file "${file}")
    string(APPEND text "${separator}\n    {${members.${key}}, \"file\": ${file}}")
    set(separator ",")
  endforeach()
  set(${out} "[${text}]" PARENT_SCOPE)
endfunction()

# The GPU with the oldest known driver, or else the machine's driver alone.
function(_cuda_arch_oldest_driver out machine)
  set(oldest "${${machine}.driver}")
  set(level 999)
  _cuda_arch_distinct(gpus "${${machine}.gpus}")
  foreach(gpu IN LISTS gpus)
    _cuda_arch_gpu_fields(gpu "${gpu}")
    if(gpu.cuda AND gpu.cuda VERSION_LESS level)
      set(oldest "${gpu}")
      set(level ${gpu.cuda})
    endif()
  endforeach()
  set(${out} "${oldest}" PARENT_SCOPE)
endfunction()

# The report on a decision and its notes. It also serves as a machine file.
function(_cuda_arch_json_report out notes decision)
  set(policy ${${decision}.plan.policy})
  set(version ${${decision}.toolkit.version})
  set(detection ${${decision}.machine.status})
  set(source "${${decision}.request.source}")
  if(source STREQUAL "")
    set(source policy)
  endif()
  _cuda_arch_plan_entries(entries ${decision}.plan)
  _cuda_arch_json_array(architectures "${entries}")
  _cuda_arch_json_string(compiler "${${decision}.toolkit.compiler}")
  _cuda_arch_oldest_driver(oldest ${decision}.machine)
  _cuda_arch_json_driver(driver "${oldest}")
  _cuda_arch_json_gpus(gpus "${${decision}.machine.gpus}" ${decision})
  _cuda_arch_json_gpus(hidden "${${decision}.machine.hidden}" ${decision})
  _cuda_arch_reasons(reasons "${${decision}.plan.findings}")
  _cuda_arch_json_array(warnings "${reasons}")
  _cuda_arch_json_array(notes "${notes}")
  string(
    CONFIGURE
      [[{
  "schema": 1,
  "architectures": @architectures@,
  "policy": "@policy@",
  "source": "@source@",
  "toolkit": {"version": "@version@", "compiler": @compiler@},
  "detection": "@detection@",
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
