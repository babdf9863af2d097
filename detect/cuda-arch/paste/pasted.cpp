#include "paste/pasted.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "gpu/names.hpp"

namespace cuda_arch {
namespace {

// Single spaces between the words, and none of the marks of a quoted mail or of Markdown.
std::string tidy_line(Text line) {
  const std::vector<Text> all = words(trim(line, " \t\r>`"));
  return join(Strings(all.begin(), all.end()), " ");
}

// Without the colour codes that a terminal's log keeps.
std::string uncoloured(Text line) {
  std::string text;
  while (contains(line, "\x1B[")) {
    text += before(line, "\x1B[");
    line = after(line, "\x1B[");
    line.remove_prefix(std::min(line.find_first_not_of("0123456789;"), line.size()));
    line.remove_prefix(line.empty() ? 0 : 1);
  }
  return text.append(line);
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
  constexpr std::array<Text, 7> kStarts{
      "Nvidia driver version:", "NVIDIA-SMI ",         "CUDA Version :",       "Product Name :",
      "Product Brand :",        "CUDA Driver Version", "CUDA Capability Major"};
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

// Whether a sentence goes on after a driver's number, as in "driver version: 470.1 was fine".
bool goes_on(Text line, Text value) {
  const Text next = first_word(trim(after(line, value), " ,"));
  return is_one_of(next, {"and", "but", "was", "is", "or", "worked", "works", "before", "which"});
}

class PasteReader {
public:
  Sightings found;

  void read_line(Text line) {
    const std::string tidied = tidy_line(line);
    bool known = false;
    for (const Text statement : statements(tidied)) {
      const bool is_driver = read_driver(statement);
      known = read_table(statement) || read_list(statement) || read_stated(statement, found) ||
              read_device_query(statement) || is_driver || known;
    }
    if (contains(line, "--query-gpu") && contains(line, "--format"))
      csv.expect_rows(before(trim(after(line, "--query-gpu"), "= "), " -"));
    else if (known && !CsvReader::has_an_architecture(line))
      csv.skip();
    else
      csv.read(line, found);
  }

private:
  CsvReader csv;
  bool after_driver_line = false;
  bool after_environment = false; // collect_env has listed a machine's GPUs
  bool in_environment = false;    // and not yet its driver
  bool after_licence = false;     // on a vGPU, -q also names the product that is licensed
  Sighting device;                // the last that deviceQuery named

  // The number after "NVIDIA-SMI" is the tool's, which under WSL2 is not the driver's.
  bool read_driver(Text line) {
    if (line.empty())
      return false;
    const std::string text = lower(line);
    Text version = value_of(text, "kmd version");
    if (version.empty() && !is_sentence(before(text, "driver version"), true))
      version = value_of(text, "driver version");
    if (starts_with(text, "driver:") || starts_with(text, "nvidia driver:"))
      version = value_of(text, "driver");
    // As `detect` and the module's refusals print it.
    if (starts_with(line, "Driver ") && (contains(line, "(CUDA ") || contains(line, ", for CUDA ")))
      version = first_word(after(line, " "));

    Text cuda = value_of(text, "cuda umd version");
    // In prose, "CUDA Version: 11.8" is the writer's toolkit. -q has a space before the colon.
    if (cuda.empty() && (starts_with(line, "NVIDIA-SMI") ||
                         (after_driver_line && starts_with(line, "CUDA Version :"))))
      cuda = value_of(text, "cuda version");
    if (cuda.empty() && contains(text, "cuda driver version"))
      cuda = first_word(trim(after(text, "cuda driver version / runtime version"), " :"));
    if (cuda.empty())
      cuda = value_of(text, "cuda driver version");
    if (cuda.empty())
      cuda = value_of(text, "driver api version");
    if (cuda.empty() && contains(text, " compute=")) // Ollama
      cuda = first_word(after(text, " driver="));

    const Driver driver{Driver::read(cuda).cuda,
                        goes_on(text, version) ? "" : Driver::read(version).version};
    found.see_driver(driver);
    after_driver_line = !version.empty();
    return driver.given();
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
      const bool has_mode = is_one_of(cell.back(), {"On", "Off", "N/A", "TCC", "WDDM", "MCDM"});
      const Text bus = first_word(cells[i + 1]);
      if ((std::count(bus.begin(), bus.end(), ':') == 2 && (has_mode || contains(bus, "."))) ||
          (has_mode && bus == "N/A"))
        found.see(
            {join(Strings(cell.begin() + 1, cell.end() - (has_mode ? 1 : 0)), " "), 0, index});
    }
    return cells.size() > 2;
  }

  // -q, and -L, which PyTorch's collect_env prints without the UUID and before the driver.
  bool read_list(Text line) {
    const Text entry = after(line, ": ");
    const bool is_licence = std::exchange(after_licence, ends_with(line, "Licensed Product"));
    if (starts_with(line, "Product Name :")) {
      if (!is_licence)
        found.see({std::string(entry), 0, {}});
      return true;
    }
    std::optional<int> index = index_after(line, "GPU ");
    const bool is_listed = index && in_environment;
    if (!index && !line.empty() && !contains(line, "MIG ") && !starts_with(line, "Device "))
      in_environment = false;
    if (starts_with(line, "GPU models and configuration")) {
      in_environment = true;
      if (std::exchange(after_environment, true))
        found.start_machine();
      index = 0;
    }
    if (!index || (!is_listed && !contains(entry, " (UUID") && !looks_like_a_product(entry) &&
                   exact_name(entry).empty()))
      return false;
    found.see({std::string(before(entry, " (UUID")), 0, index});
    return true;
  }

  bool read_device_query(Text line) {
    const std::optional<int> index = index_after(line, "Device ");
    const Text number = value_of(line, "CUDA Capability Major/Minor version number");
    if (index && starts_with(after(line, ": "), "\""))
      device = {std::string(before(after(line, "\""), "\"")), 0, index};
    else if (contains(number, ".") && read_capability(number))
      device.capability = read_capability(number);
    else
      return false;
    found.see(device);
    return true;
  }
};

} // namespace

Sightings read_pasted(Text text) {
  PasteReader reader;
  for (const Text line : split(text, '\n'))
    reader.read_line(uncoloured(line));
  return reader.found;
}

} // namespace cuda_arch
