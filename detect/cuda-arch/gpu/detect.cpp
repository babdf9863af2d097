#include "gpu/detect.hpp"

#include <memory>

#include "../../probe/detect.hpp"
#include "../../probe/print.hpp"
#include "base/limits.hpp"
#include "base/system.hpp"
#include "gpu/table.hpp"

namespace cuda_arch {
namespace {

constexpr const char* kMask = "CUDA_VISIBLE_DEVICES";

// A Viewpoint, as bytes that can be handed to the child. All zeros is our own.
struct Question {
  bool is_foreign;
  bool has_mask;
  bool tries_start;
  int start_error;
  char library[probe::kLongText];
  char mask[probe::kLongText];
};

struct Answer {
  Question question;
  probe::Machine machine;
  bool complete;
};

void adopt(const Question& question) {
#ifdef _WIN32
  _putenv_s(kMask, question.mask);
#else
  question.has_mask ? setenv(kMask, question.mask, 1) : unsetenv(kMask);
  if (question.library[0])
    dlopen(question.library, RTLD_LAZY); // the loader now gives this one for the driver's name
#endif
}

// Without a status, it finds out whether there is an error.
void explain_start_error(probe::Machine& machine, int status) {
  const auto cuda = std::make_unique<probe::Library>();
  const auto nvml = std::make_unique<probe::NvmlAnswer>();
  probe::load_cuda(*cuda);
  if (!status && cuda->handle)
    status = probe::list_cuda_gpus(*cuda, machine.gpus);
  if (!status)
    return;
  nvml->status = probe::query_nvml(*nvml);
  probe::explain_status(machine, status, *nvml, *cuda, std::getenv(kMask));
}

void ask(void* memory) {
  Answer& answer = *static_cast<Answer*>(memory);
  if (answer.question.is_foreign)
    adopt(answer.question);
  probe::detect(answer.machine);
  if (answer.question.start_error || (answer.question.tries_start && answer.machine.gpus.count))
    explain_start_error(answer.machine, answer.question.start_error);
  answer.complete = true;
}

constexpr system::ChildWork kAsking{sizeof(Answer), ask};

// The driver is loaded in a child process, since a broken one can crash, hang or print.
const probe::Machine& probe_in_child(const Question& question = {}) {
  const Text input(reinterpret_cast<const char*>(&question), sizeof question);
  const system::ChildResult child = system::run_in_child(kAsking, input, limit::kDriverSeconds);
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

Detected convert(const probe::Machine& machine) {
  const Driver driver{{machine.cuda / 1000, machine.cuda % 1000 / 10}, machine.version};
  return {convert(machine.gpus, driver),
          convert(machine.hidden, driver),
          driver,
          machine.problem,
          machine.status == probe::kBroken,
          fix_for(probe::name_of(machine.cause))};
}

} // namespace

Detected detect() {
  return convert(probe_in_child());
}

Detected detect_from(const Viewpoint& viewpoint) {
  Question question{};
  question.is_foreign = true;
  question.has_mask = viewpoint.mask.has_value();
  question.tries_start = viewpoint.tries_start;
  question.start_error = viewpoint.start_error;
  probe::append(question.library, viewpoint.library.c_str());
  probe::append(question.mask, viewpoint.mask.value_or("").c_str());
  return convert(probe_in_child(question));
}

void detect_if_child(const Strings& arguments) {
  system::serve_if_child(kAsking, arguments);
}

void print_detected() {
  probe::print(probe_in_child());
}

} // namespace cuda_arch
