// The JSON of `run`.

#include "report/json.hpp"
#include "run/report.hpp"

namespace cuda_arch {
namespace {

json fault_entry(const Fault& fault) {
  constexpr std::array kEvidence{"log", "loaded", "program"};
  json processes = json::array();
  for (const Process* process : fault.processes)
    processes.push_back(process->id);
  std::sort(processes.begin(), processes.end());
  return {{"reason", fault.reason},
          {"cause", fault.cause},
          {"evidence", kEvidence.at(static_cast<size_t>(fault.evidence))},
          {"error", fault.error ? json(fault.error) : json()},
          {"gpu", fault.gpu && fault.gpu->capability ? describe(Gpus{*fault.gpu}).front() : json()},
          {"kernels", fault.kernels},
          {"path", or_null(fault.holds ? fault.source.path : "")},
          {"asked_by", or_null(fault.asked_by)},
          {"suspects", fault.suspects},
          {"package", or_null(fault.package)},
          {"built_for", describe(fault.built_for)},
          {"remedies", fault.remedies},
          {"processes", processes}};
}

} // namespace

std::string run_json(const Findings& findings, const std::deque<Process>& processes,
                     int exit_code) {
  json document{{"schema", 1},
                {"faults", json::array()},
                {"processes", json::array()},
                {"notes", run_notes(findings, processes)},
                {"exit_code", exit_code}};
  for (const Fault& fault : findings.faults)
    document["faults"].push_back(fault_entry(fault));
  for (const Process& process : processes)
    document["processes"].push_back(
        {{"id", process.id}, {"cuda", or_null(process.cuda)}, {"log", process.has_callback}});
  return json_text(document);
}

} // namespace cuda_arch
