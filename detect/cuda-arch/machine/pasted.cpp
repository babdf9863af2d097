#include <algorithm>

#include "base/limits.hpp"
#include "machine/describe.hpp"

namespace cuda_arch {
namespace {

// Single spaces between the words, and none of the marks of a quoted mail or of Markdown.
std::string tidy(Text line) {
  const std::vector<Text> all = words(trim(line, " \t\r>`"));
  return join(Strings(all.begin(), all.end()), " ");
}

Text first_word(Text text) {
  text = trim(text);
  return text.substr(0, text.find_first_of(" |,"));
}

// The word after "label:" or "label :".
Text value_of(Text line, Text label) {
  for (; contains(line, label); line = after(line, label))
    if (const Text rest = trim(after(line, label)); starts_with(rest, ":"))
      return trim(first_word(rest.substr(1)), ".");
  return {};
}

// Each name that follows "label 0: ", with the rest of the line.
std::vector<Text> after_index(Text line, Text label) {
  std::vector<Text> found;
  while (contains(line, label)) {
    line = after(line, label);
    if (contains(line.substr(0, 6), ": ") && to_number(before(line, ": ")))
      found.push_back(after(line, ": ").substr(0, 256));
  }
  return found;
}

bool has_brand(Text name) {
  return starts_with(name, "NVIDIA ") || starts_with(name, "GeForce ") ||
         starts_with(name, "Tesla ") || starts_with(name, "Quadro ");
}

// Only 8.6: a bare number in a row could be anything.
int dotted_capability(Text text) {
  return contains(text, ".") ? read_capability(text) : 0;
}

class Reader {
public:
  void read(const std::string& line) {
    read_driver(line);
    if (!read_table(line) && !read_list(line) && !read_device_query(line))
      read_csv(line);
  }

  Gpus finish(const Driver& fallback) const {
    Gpus gpus;
    for (const Machine& machine : machines) {
      const Driver& driver = machine.driver.given() ? machine.driver : fallback;
      for (const Gpu& gpu : machine.seen) {
        const auto better = [&](const Gpu& other) { return says_more(other, gpu); };
        if (std::none_of(machine.seen.begin(), machine.seen.end(), better))
          add_gpu(gpus, make_gpu(gpu.name, gpu.capability, driver));
      }
    }
    return gpus;
  }

private:
  struct Machine {
    Driver driver;
    Gpus seen; // as written: the capability may be 0
  };
  std::vector<Machine> machines{1};
  bool after_driver_line = false;
  Strings columns;    // of the CSV being read
  std::string device; // the last that deviceQuery named

  // A report often shows one GPU twice: cut short in the table, say, and in full under -L.
  static bool says_more(const Gpu& other, const Gpu& gpu) {
    if (gpu.capability)
      return false;
    if (ends_with(gpu.name, "..."))
      return !ends_with(other.name, "...") && starts_with(other.name, before(gpu.name, "..."));
    return other.name == gpu.name && other.capability;
  }

  void see(Text name, int capability = 0) {
    add_gpu(machines.back().seen, {std::string(trim(name)), capability, {}});
  }

  // Another driver means another machine.
  void see_driver(Text version, Version cuda) {
    const Driver& known = machines.back().driver;
    const bool numbered = Driver::is_number(version);
    if ((numbered && !known.version.empty() && known.version != version) ||
        (cuda && known.cuda && known.cuda != cuda)) {
      if (machines.size() == limit::kGpus)
        throw Error("more drivers than the limit of " + std::to_string(limit::kGpus));
      machines.emplace_back();
    }
    if (numbered)
      machines.back().driver.version = version;
    if (cuda)
      machines.back().driver.cuda = cuda;
  }

  // The number after "NVIDIA-SMI" is the tool's, which under WSL2 is not the driver's.
  void read_driver(const std::string& line) {
    const std::string text = lower(line);
    Text version = value_of(text, "kmd version");
    if (version.empty())
      version = value_of(text, "driver version");

    Text cuda = value_of(text, "cuda umd version");
    // In prose, "CUDA Version: 11.8" is the writer's toolkit. -q has a space before the colon.
    if (cuda.empty() && (contains(line, "NVIDIA-SMI") ||
                         (after_driver_line && starts_with(line, "CUDA Version :"))))
      cuda = value_of(text, "cuda version");
    if (cuda.empty() && contains(text, "cuda driver version"))
      cuda = first_word(trim(after(text, "cuda driver version / runtime version"), " :"));
    if (cuda.empty())
      cuda = value_of(text, "cuda driver version");

    see_driver(version, Version::parse(cuda));
    after_driver_line = !version.empty();
  }

  // | 0 Tesla T4 Off | 00000000:00:04.0 Off |. Markdown may have joined the rows into one line.
  bool read_table(Text line) {
    const std::vector<Text> cells = split(line, '|');
    for (size_t i = 0; i + 1 < cells.size(); ++i) {
      std::vector<Text> cell = words(cells[i]);
      if (cell.size() < 2 || !to_number(trim(cell.front(), ".")))
        continue;
      const Text mode = cell.back();
      const bool has_mode = mode == "On" || mode == "Off" || mode == "N/A" || mode == "TCC" ||
                            mode == "WDDM" || mode == "MCDM";
      const Text bus = first_word(cells[i + 1]);
      if (std::count(bus.begin(), bus.end(), ':') == 2 || (has_mode && bus == "N/A"))
        see(join(Strings(cell.begin() + 1, cell.end() - (has_mode ? 1 : 0)), " "));
    }
    return cells.size() > 2;
  }

  // -L, which PyTorch's collect_env prints without the UUID, and -q.
  bool read_list(Text line) {
    if (starts_with(line, "Product Name :")) {
      see(after(line, ":"));
      return true;
    }
    const std::vector<Text> entries = after_index(line, "GPU ");
    for (const Text entry : entries)
      if (contains(entry, " (UUID") || has_brand(entry) || !look_up(entry).empty())
        see(before(entry, " (UUID"));
    return !entries.empty();
  }

  bool read_device_query(Text line) {
    constexpr Text kCapability = "CUDA Capability Major/Minor version number";
    const std::vector<Text> entries = after_index(line, "Device ");
    for (const Text entry : entries)
      if (starts_with(entry, "\""))
        see(device = before(entry.substr(1), "\""));
    for (; contains(line, kCapability); line = after(line, kCapability))
      if (const int capability = dotted_capability(value_of(line, kCapability)))
        see(entries.size() > 1 ? "" : device, capability);
    return !entries.empty();
  }

  void read_csv(Text line) {
    Strings fields;
    for (const Text each : split(line, ','))
      fields.emplace_back(trim(each, " \""));
    const auto is_column = [](Text text) {
      return text == "name" || text == "gpu_name" || text == "compute_cap";
    };
    if (std::any_of(fields.begin(), fields.end(), is_column))
      columns = fields;
    else if (fields.size() != columns.size() || !read_row(fields))
      read_bare_row(fields);
  }

  bool read_row(const Strings& fields) {
    Text name;
    Text version;
    int capability = 0;
    for (size_t i = 0; i < fields.size(); ++i) {
      if (columns[i] == "name" || columns[i] == "gpu_name")
        name = fields[i];
      else if (columns[i] == "compute_cap")
        capability = dotted_capability(fields[i]);
      else if (columns[i] == "driver_version")
        version = fields[i];
    }
    if (!capability && !Driver::is_number(version) && !has_brand(name) && look_up(name).empty())
      return false; // prose with as many commas
    see_driver(version, {});
    see(name, capability);
    return true;
  }

  // --format=csv,noheader: the name comes first or after the index, and the rest is told by shape.
  void read_bare_row(const Strings& fields) {
    const std::string& name = fields[fields.size() > 1 && to_number(fields[0]) ? 1 : 0];
    const std::vector<int> known = look_up(name);
    Text version;
    int capability = 0;
    for (const std::string& each : fields) {
      const int number = dotted_capability(each);
      if (known.empty() ? number : std::count(known.begin(), known.end(), number))
        capability = number;
      else if (contains(each, ".") && Driver::is_number(each) && version.empty())
        version = each;
    }
    if (!known.empty() || (has_brand(name) && (capability || !version.empty()))) {
      see_driver(version, {});
      see(name, capability);
    }
  }
};

} // namespace

Gpus read_pasted(Text text, const Driver& fallback) {
  Reader reader;
  const std::string lines = replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
  for (const Text line : split(lines, '\n'))
    if (const std::string tidied = tidy(line); !tidied.empty())
      reader.read(tidied);
  Gpus gpus = reader.finish(fallback);
  if (gpus.empty())
    throw Error("no GPU found in it. Give a machine file, or the output of nvidia-smi (the table, "
                "-L, -q or a CSV query) or of deviceQuery");
  return gpus;
}

} // namespace cuda_arch
