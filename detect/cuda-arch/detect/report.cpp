#include "detect/report.hpp"

#include <algorithm>

#include "base/terminal.hpp"
#include "gpu/table.hpp"
#include "report/json.hpp"
#include "report/remedies.hpp"

namespace cuda_arch {
namespace {

void print_gpu(const Gpu& gpu, size_t count) {
  const Capability& capability = facts(gpu.capability);
  std::string title = (count > 1 ? std::to_string(count) + " x " : "") + gpu.name;
  title += (gpu.name.empty() ? "" : ", ") + ("compute capability " + dotted(gpu.capability));
  if (!capability.generation.empty())
    title += " (" + capability.generation + ")";

  std::string suitable = toolkit_range(gpu);
  const std::vector<Version> versions = suitable_toolkits(gpu);
  if (dropped_by_driver(gpu))
    suitable = "none: drivers after " + capability.last_driver_branch + " do not support this GPU";
  else if (gpu.driver.cuda && !gpu.driver.at_least && !versions.empty() &&
           versions.back() > gpu.driver.cuda)
    suitable +=
        "; after " + gpu.driver.cuda.str() + ", build SASS, as the driver may not know the PTX";
  print_table({{{"GPU"}, {title}}, {{"Driver"}, {gpu.driver.str()}}, {{"Toolkits"}, {suitable}}});
}

} // namespace

void print_machine(const Detected& machine) {
  Gpus distinct;
  for (const Gpu& gpu : machine.gpus)
    add_gpu(distinct, gpu);
  for (const Gpu& gpu : distinct) {
    if (&gpu != distinct.data())
      print_line("");
    const auto alike = [&](const Gpu& other) { return other.detected && other.str() == gpu.str(); };
    print_gpu(gpu,
              static_cast<size_t>(std::count_if(machine.gpus.begin(), machine.gpus.end(), alike)));
  }
  if (machine.gpus.empty())
    print_line((machine.fix.empty() ? "No GPU: " : "No usable GPU: ") + machine.problem + ".",
               machine.broken ? Colour::red : Colour::plain);
  if (machine.gpus.empty() && machine.driver.given())
    print_line("Driver " + machine.driver.str());
  for (const Gpu& gpu : machine.hidden)
    print_line("Hidden by CUDA_VISIBLE_DEVICES: " + gpu.str());
  if (!machine.fix.empty())
    print_line("To fix: " + machine.fix + ".");
}

void print_machine_json(const Gpus& gpus) {
  std::map<std::string, json> machines;
  for (const Gpu& gpu : gpus) {
    json& machine = machines[gpu.driver.str()];
    machine["schema"] = 1;
    machine["driver"] = describe(gpu.driver);
    machine["gpus"].push_back(describe(gpu));
  }
  for (const auto& [driver, machine] : machines)
    print_json(machine);
}

} // namespace cuda_arch
