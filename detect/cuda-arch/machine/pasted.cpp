#include <algorithm>
#include <array>
#include <utility>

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

// The 0 of "GPU 0: ", if the text starts so.
std::optional<int> index_after(Text text, Text label) {
  if (!starts_with(text, label))
    return std::nullopt;
  const Text rest = text.substr(label.size(), 6);
  return contains(rest, ": ") ? to_number(before(rest, ": ")) : std::nullopt;
}

// Markdown joins lines that are not fenced, so a line is cut wherever a statement starts.
std::vector<Text> statements(Text line) {
  constexpr std::array<Text, 6> kStarts{
      "NVIDIA-SMI ",     "CUDA Version :",      "Product Name :",
      "Product Brand :", "CUDA Driver Version", "CUDA Capability Major"};
  std::vector<Text> found;
  size_t start = 0;
  for (size_t space = line.find(' '); space != Text::npos; space = line.find(' ', space + 1)) {
    const Text rest = line.substr(space + 1);
    if (index_after(rest, "GPU ") || index_after(rest, "Device ") ||
        std::any_of(kStarts.begin(), kStarts.end(),
                    [&](Text each) { return starts_with(rest, each); })) {
      found.push_back(line.substr(start, space - start));
      start = space + 1;
    }
  }
  found.push_back(line.substr(start));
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
  void read(Text line) {
    read_driver(line);
    const size_t width = std::exchange(row_width, 0);
    if (!read_table(line) && !read_list(line) && !read_device_query(line))
      read_csv(line, width);
  }

  Gpus finish(const Driver& fallback) const {
    Gpus gpus;
    for (const Machine& machine : machines) {
      const Driver& driver = machine.driver.given() ? machine.driver : fallback;
      for (const Sighting& gpu : machine.seen) {
        const auto better = [&](const Sighting& other) { return says_more(other, gpu); };
        if (std::none_of(machine.seen.begin(), machine.seen.end(), better))
          add_gpu(gpus, make_gpu(gpu.name, gpu.capability, driver));
      }
    }
    return gpus;
  }

private:
  struct Sighting {
    std::string name;
    int capability;           // or 0
    std::optional<int> index; // none in the forms that always list every GPU
  };
  struct Machine {
    Driver driver;
    std::vector<Sighting> seen;
  };
  std::vector<Machine> machines{1};
  size_t sightings = 0;
  bool after_driver_line = false;
  Sighting device{};    // the last that deviceQuery named
  Strings columns;      // of the last CSV header
  size_t row_width = 0; // the number of fields, if the last line was a CSV row

  // A report often shows one GPU twice: cut short in the table, say, and in full under -L.
  static bool says_more(const Sighting& other, const Sighting& gpu) {
    if (gpu.capability)
      return false;
    if (!ends_with(gpu.name, "..."))
      return other.name == gpu.name && other.capability;
    return (!other.index || other.index == gpu.index) && !ends_with(other.name, "...") &&
           starts_with(other.name, before(gpu.name, "..."));
  }

  void see(Text name, int capability = 0, std::optional<int> index = {}) {
    if (++sightings > limit::kSightings)
      throw Error("it mentions more GPUs than the limit of " + std::to_string(limit::kSightings));
    machines.back().seen.push_back({std::string(trim(name).substr(0, 256)), capability, index});
  }

  // Another driver means another machine.
  void see_driver(Text version, Version cuda) {
    const Driver& known = machines.back().driver;
    const bool numbered = Driver::is_number(version);
    if ((numbered && !known.version.empty() && known.version != version) ||
        (cuda && known.cuda && known.cuda != cuda)) {
      machines.emplace_back();
    }
    if (numbered)
      machines.back().driver.version = version;
    if (cuda)
      machines.back().driver.cuda = cuda;
  }

  // The number after "NVIDIA-SMI" is the tool's, which under WSL2 is not the driver's.
  void read_driver(Text line) {
    const std::string text = lower(line);
    Text version = value_of(text, "kmd version");
    if (version.empty())
      version = value_of(text, "driver version");

    Text cuda = value_of(text, "cuda umd version");
    // In prose, "CUDA Version: 11.8" is the writer's toolkit. -q has a space before the colon.
    if (cuda.empty() && (starts_with(line, "NVIDIA-SMI") ||
                         (after_driver_line && starts_with(line, "CUDA Version :"))))
      cuda = value_of(text, "cuda version");
    if (cuda.empty() && contains(text, "cuda driver version"))
      cuda = first_word(trim(after(text, "cuda driver version / runtime version"), " :"));
    if (cuda.empty())
      cuda = value_of(text, "cuda driver version");

    see_driver(version, Version::parse(cuda));
    after_driver_line = !version.empty();
  }

  // | 0 Tesla T4 Off | 00000000:00:04.0 Off |.
  bool read_table(Text line) {
    const std::vector<Text> cells = split(line, '|');
    for (size_t i = 0; i + 1 < cells.size(); ++i) {
      std::vector<Text> cell = words(cells[i]);
      const std::optional<int> index =
          cell.size() < 2 ? std::nullopt : to_number(trim(cell.front(), "."));
      if (!index)
        continue;
      const Text mode = cell.back();
      const bool has_mode = mode == "On" || mode == "Off" || mode == "N/A" || mode == "TCC" ||
                            mode == "WDDM" || mode == "MCDM";
      const Text bus = first_word(cells[i + 1]);
      if (std::count(bus.begin(), bus.end(), ':') == 2 || (has_mode && bus == "N/A"))
        see(join(Strings(cell.begin() + 1, cell.end() - (has_mode ? 1 : 0)), " "), 0, index);
    }
    return cells.size() > 2;
  }

  // -L, which PyTorch's collect_env prints without the UUID, and -q.
  bool read_list(Text line) {
    if (starts_with(line, "Product Name :")) {
      see(after(line, ":"));
      return true;
    }
    const std::optional<int> index = index_after(line, "GPU ");
    const Text entry = after(line, ": ");
    if (index && (contains(entry, " (UUID") || has_brand(entry) || !look_up(entry).empty()))
      see(before(entry, " (UUID"), 0, index);
    return index.has_value();
  }

  bool read_device_query(Text line) {
    const std::optional<int> index = index_after(line, "Device ");
    if (index && starts_with(after(line, ": "), "\""))
      device = {std::string(before(after(line, "\""), "\"")), 0, index};
    else if (const int capability =
                 dotted_capability(value_of(line, "CUDA Capability Major/Minor version number")))
      device.capability = capability;
    else
      return false;
    see(device.name, device.capability, device.index);
    return true;
  }

  void read_csv(Text line, size_t last_width) {
    Strings fields;
    for (const Text each : split(line, ','))
      fields.emplace_back(trim(each, " \""));
    const auto is_column = [](Text text) {
      return text == "name" || text == "gpu_name" || text == "compute_cap";
    };
    if (std::any_of(fields.begin(), fields.end(), is_column))
      columns = fields;
    else if ((fields.size() == columns.size() && read_row(fields)) ||
             read_bare_row(fields, fields.size() == last_width))
      row_width = fields.size();
  }

  bool read_row(const Strings& fields) {
    Text name;
    Text version;
    int capability = 0;
    bool has_gap = false;
    for (size_t i = 0; i < fields.size(); ++i) {
      has_gap = has_gap || fields[i] == "[N/A]";
      if (columns[i] == "name" || columns[i] == "gpu_name")
        name = fields[i];
      else if (columns[i] == "compute_cap")
        capability = dotted_capability(fields[i]);
      else if (columns[i] == "driver_version")
        version = fields[i];
    }
    if (!capability && !has_gap && !Driver::is_number(version) && !has_brand(name) &&
        look_up(name).empty())
      return false; // prose with as many commas
    see_driver(version, {});
    see(name, capability);
    return true;
  }

  // --format=csv,noheader: the fields are told by shape. A name without a brand must come first or
  // after the index.
  bool read_bare_row(const Strings& fields, bool follows_a_row) {
    const auto branded = std::find_if(fields.begin(), fields.end(), has_brand);
    const std::string& name = branded != fields.end()
                                  ? *branded
                                  : fields[fields.size() > 1 && to_number(fields[0]) ? 1 : 0];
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
    // Any two signs tell the row of an unknown GPU from prose.
    const std::array signs{has_brand(name), capability != 0, !version.empty(), follows_a_row};
    if (known.empty() && std::count(signs.begin(), signs.end(), true) < 2)
      return false;
    see_driver(version, {});
    see(name, capability);
    return true;
  }
};

} // namespace

Gpus read_pasted(Text text, const Driver& fallback) {
  Reader reader;
  const std::string lines = replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
  for (const Text line : split(lines, '\n'))
    if (const std::string tidied = tidy(line); !tidied.empty())
      for (const Text statement : statements(tidied))
        reader.read(statement);
  Gpus gpus = reader.finish(fallback);
  if (gpus.empty())
    throw Error("no GPU found in it. Give a machine file, or the output of nvidia-smi (the table, "
                "-L, -q or a CSV query) or of deviceQuery");
  return gpus;
}

} // namespace cuda_arch
