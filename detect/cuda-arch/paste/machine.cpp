#include "paste/machine.hpp"

#include <cstdio>
#include <memory>
#include <system_error>

#include "base/limits.hpp"
#include "base/system.hpp"
#include "paste/pasted.hpp"
#include "paste/saved.hpp"

namespace cuda_arch {
namespace {

// Read as a stream, so that <(ssh node nvidia-smi) works. One byte over the limit is enough.
std::string read_stream(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> opened(
      path == "-" ? nullptr : system::open_stream(path), std::fclose);
  FILE* file = path == "-" ? stdin : opened.get();
  if (!file)
    throw Error(std::generic_category().message(errno));
  std::string bytes(limit::kMachineText + 1, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
  if (std::ferror(file))
    throw Error(std::generic_category().message(errno));
  return bytes;
}

// Whether the text around JSON objects has a part of a machine, which would be lost.
bool has_stray_part(Text rest) {
  std::string text(rest);
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\n'; };
  text.erase(std::remove_if(text.begin(), text.end(), is_blank), text.end());
  for (const Text quote : {"", "\"", "\\\"", "'", "\u201D"})
    for (const Text start : {":[{", ":[}"})
      if (contains(text, std::string("gpus").append(quote).append(start)))
        return true;
  return contains(text, "\"schema\":") || contains(text, "\"capability\":");
}

} // namespace

Gpus read_machine(const std::string& bytes, const Driver& fallback, const Gpus& named) {
  if (bytes.size() > limit::kMachineText)
    throw Error("larger than the limit of " + std::to_string(limit::kMachineText / limit::kMiB) +
                " MiB");
  const std::string text = sort_by_label(plain_text(bytes));
  const auto [machines, rest] = split_objects(text);
  Gpus gpus;
  for (const std::string& machine : machines)
    read_machine_file(machine, fallback, gpus);
  if (has_stray_part(rest))
    throw Error("not valid JSON: a part of a machine stands by itself");
  read_pasted(machines.empty() ? text : rest).add_to(gpus, fallback, named);
  if (gpus.empty())
    throw Error("no GPU found in it. Give a machine file, the output of nvidia-smi (the table, -L, "
                "-q or a CSV query) or of deviceQuery, or a log that states a compute capability");
  return gpus;
}

Gpus load_machine(const std::string& path, const Driver& fallback, const Gpus& named) {
  try {
    return read_machine(read_stream(path), fallback, named);
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
}

Gpus with_machines(const Gpus& named, const Strings& paths, const Driver& fallback) {
  Gpus gpus = named;
  for (const std::string& path : paths)
    for (const Gpu& gpu : load_machine(path, fallback, named)) {
      const auto is_used_up = [&](const Gpu& other) {
        return gpu.settled && !other.settled && !other.driver.given() &&
               other.capability == gpu.capability;
      };
      gpus.erase(std::remove_if(gpus.begin(), gpus.end(), is_used_up), gpus.end());
      add_gpu(gpus, gpu);
    }
  return gpus;
}

} // namespace cuda_arch
