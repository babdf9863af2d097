#include "verify/plan.hpp"

namespace cuda_arch {
namespace {

void add_items(Strings& to, Text list) {
  for (const Text item : split(list, ';'))
    if (!item.empty())
      to.emplace_back(item);
}

// As in "86 12.4": a capability and, if it is known, the driver's CUDA version.
Gpu planned_gpu(Text text) {
  return parse_gpu(before(text, " "), Driver::read(after(text, " ")));
}

// As in "75,86 a.o;b.o".
void add_narrowed(std::vector<Narrowed>& to, Text text) {
  std::set<int> excused;
  for (const Text capability : split(before(text, " "), ','))
    excused.insert(read_capability(capability));
  Strings paths;
  add_items(paths, after(text, " "));
  for (const std::string& path : paths)
    to.push_back({path, excused});
}

} // namespace

VerifyPlan read_verify_plan(Text text) {
  VerifyPlan plan;
  for (const Text line : split(text, '\n')) {
    const Text key = before(trim(line, "\r"), " ");
    const Text value = after(trim(line, "\r"), " ");
    if (key == "target")
      plan.target = value;
    else if (key == "type")
      plan.is_archive = value == "STATIC_LIBRARY";
    else if (key == "gpu")
      add_gpu(plan.gpus, planned_gpu(value));
    else if (key == "binaries")
      add_items(plan.binaries, value);
    else if (key == "prebuilt")
      add_items(plan.prebuilt, value);
    else if (key == "archives")
      add_items(plan.archives, value);
    else if (key == "own")
      add_items(plan.own, value);
    else if (key == "toolkit")
      add_items(plan.toolkit, value);
    else if (key == "narrowed")
      add_narrowed(plan.narrowed, value);
    else if (!is_one_of(key, {"", "libraries"})) // those are for the module's own script
      throw Error("the plan has \"" + std::string(key.substr(0, 80)) + "\": update cuda-arch");
  }
  if (plan.binaries.empty())
    throw Error("the plan names no binary");
  return plan;
}

} // namespace cuda_arch
