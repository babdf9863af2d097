// A line is fields that each end in a NUL, the one byte that no path has. The first says its kind,
// and in the others a line break is written as \n and a backslash as \b.
#include "build/records.hpp"

namespace cuda_arch {
namespace {

class LineWriter {
public:
  explicit LineWriter(Text kind) { text(kind); }

  void text(Text value) {
    line += replace_all(replace_all(value, "\\", "\\b"), "\n", "\\n") + '\0';
  }
  template <typename Number>
  void number(Number value) {
    text(std::to_string(static_cast<int>(value)));
  }
  template <typename Enum>
  void choice(Enum value, Enum /*last*/) {
    number(value);
  }
  void version(Version value) {
    number(value.major);
    number(value.minor);
  }
  template <typename Items, typename Transfer>
  void each(const Items& items, Transfer transfer) {
    number(items.size());
    for (const auto& item : items)
      transfer(item);
  }
  std::string finish() const { return line + '\n'; }

private:
  std::string line;
};

class LineReader {
public:
  LineReader(Text line, Text kind) : rest(trim(line, "\n")) { failed = next() != kind; }

  void text(std::string& value) {
    value = replace_all(replace_all(next(), "\\n", "\n"), "\\b", "\\");
  }
  template <typename Number>
  void number(Number& value) {
    const std::optional<int> found = to_number(next());
    failed = failed || !found;
    value = static_cast<Number>(found.value_or(0));
  }
  template <typename Enum>
  void choice(Enum& value, Enum last) {
    number(value);
    failed = failed || value > last;
  }
  void version(Version& value) {
    number(value.major);
    number(value.minor);
  }
  template <typename Items, typename Transfer>
  void each(Items& items, Transfer transfer) {
    size_t count = 0;
    for (number(count); count > 0 && !failed; --count) {
      typename Items::value_type item{};
      transfer(item);
      items.insert(items.end(), std::move(item));
    }
  }
  bool is_whole() const { return !failed && rest.empty(); }

private:
  Text rest;
  bool failed = false;

  Text next() {
    const size_t end = rest.find('\0');
    failed = failed || end == Text::npos;
    const Text value = rest.substr(0, end);
    rest.remove_prefix(end == Text::npos ? rest.size() : end + 1);
    return value;
  }
};

// Each of these lists a record's fields once, for writing and for reading.
constexpr auto kRequestFields = [](auto& line, auto& request) {
  line.each(request.gpus, [&](auto& gpu) {
    line.text(gpu.name);
    line.number(gpu.capability);
    line.version(gpu.driver.cuda);
    line.text(gpu.driver.version);
    line.number(gpu.driver.at_least);
    line.number(gpu.detected);
    line.number(gpu.by_name);
  });
  line.number(request.warns);
  line.text(request.folder);
  line.number(request.process);
};

constexpr auto kNvccFields = [](auto& line, auto& called) {
  line.text(called.nvcc.path);
  line.version(called.nvcc.version);
  line.each(called.nvcc.architectures, [&](auto& number) { line.number(number); });
  line.text(called.plan);
  line.number(called.is_refused);
};

constexpr auto kCallFields = [](auto& line, auto& call) {
  kNvccFields(line, call.called);
  line.number(call.compiles);
  line.number(call.emptied);
  for (auto* codes : {&call.asked, &call.given})
    line.each(*codes, [&](auto& code) {
      line.choice(code.kind, Kind::other);
      line.number(code.capability);
      line.choice(code.variant, Variant::specific);
    });
  line.text(call.output);
  line.each(call.folders, [&](auto& folder) { line.text(folder); });
};

template <typename Record, typename Fields>
std::string write_fields(const Record& record, Text kind, Fields fields) {
  LineWriter line(kind);
  fields(line, record);
  return line.finish();
}

template <typename Record, typename Fields>
std::optional<Record> read_fields(Text text, Text kind, Fields fields) {
  Record record;
  LineReader line(text, kind);
  fields(line, record);
  return line.is_whole() ? std::optional(record) : std::nullopt;
}

} // namespace

std::string line_of(const Request& request) {
  return write_fields(request, "request", kRequestFields);
}

std::string line_of(const CalledNvcc& called) {
  return write_fields(called, "nvcc", kNvccFields);
}

std::string line_of(const NvccCall& call) {
  return write_fields(call, "call", kCallFields);
}

std::optional<Request> read_request(Text line) {
  return read_fields<Request>(line, "request", kRequestFields);
}

std::optional<CalledNvcc> read_called_nvcc(Text line) {
  return read_fields<CalledNvcc>(line, "nvcc", kNvccFields);
}

Strings read_linked(Text notes) {
  const std::vector<Text> fields = split(notes, '\0');
  Strings paths;
  for (size_t i = 1; i < fields.size(); i += 2)
    paths.push_back((starts_with(fields[i], "/") ? "" : std::string(fields[i - 1]) + "/") +
                    std::string(fields[i]));
  return paths;
}

Journal read_journal(Text text) {
  Journal journal;
  for (const Text line : split(text, '\n')) {
    if (auto call = read_fields<NvccCall>(line, "call", kCallFields))
      journal.calls.push_back(std::move(*call));
    else if (auto neighbour = read_request(line))
      journal.neighbours.push_back(std::move(*neighbour));
    else
      journal.is_damaged = journal.is_damaged || !line.empty();
  }
  return journal;
}

} // namespace cuda_arch
