#include "gpu/detect.hpp"

#include "../../probe/detect.hpp"
#include "../../probe/print.hpp"
#include "base/limits.hpp"
#include "base/system.hpp"
#include "gpu/table.hpp"

namespace cuda_arch {
namespace {

struct Answer {
  probe::Machine machine;
  bool complete;
};

void ask(void* memory) {
  Answer& answer = *static_cast<Answer*>(memory);
  probe::detect(answer.machine);
  answer.complete = true;
}

constexpr system::ChildWork kAsking{sizeof(Answer), ask};

// The driver is loaded in a child process, since a broken one can crash, hang or print.
const probe::Machine& probe_in_child() {
  const system::ChildResult child = system::run_in_child(kAsking, limit::kDriverSeconds);
  Answer& answer = *static_cast<Answer*>(child.memory);
  const std::string problem =
      child.in_time
          ? "the driver crashed when asked for its GPUs"
          : "the driver did not answer in " + std::to_string(limit::kDriverSeconds) + " seconds";
  if (!answer.complete)
    probe::fail(answer.machine, probe::kBroken, problem.c_str());
  return answer.machine;
}

Gpus convert(const probe::GpuList& list, const Driver& driver) {
  Gpus gpus;
  for (int i = 0; i < list.count; ++i) {
    const probe::Gpu& gpu = list.at[i];
    gpus.push_back(make_gpu(gpu.name, gpu.cc_major * 10 + gpu.cc_minor, driver));
    gpus.back().detected = true;
  }
  return gpus;
}

} // namespace

Detected detect() {
  const probe::Machine& machine = probe_in_child();
  const Driver driver{{machine.cuda / 1000, machine.cuda % 1000 / 10}, machine.version};
  return {convert(machine.gpus, driver),
          convert(machine.hidden, driver),
          driver,
          machine.problem,
          machine.status == probe::kBroken,
          fix_for(probe::name_of(machine.cause))};
}

void detect_if_child(const Strings& arguments) {
  system::serve_if_child(kAsking, arguments);
}

void print_detected() {
  probe::print(probe_in_child());
}

} // namespace cuda_arch
