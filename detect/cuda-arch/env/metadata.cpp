#include "env/metadata.hpp"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

namespace cuda_arch {
namespace {

using nlohmann::json;

Text without_mark(Text text) {
  return starts_with(text, "\uFEFF") ? text.substr(3) : text;
}

// "torch[a,b] (>=2.1); extra == 'c'", or conda's "pytorch >=2.1".
Requirement read_requirement(Text line) {
  const Text wanted = before(line, ";");
  const Text name = wanted.substr(0, wanted.find_first_of(" \t([<>=!~@"));
  Text rest = trim(wanted.substr(name.size()));
  Requirement requirement;
  requirement.name = canonical_name(name);
  if (starts_with(rest, "[")) {
    for (const Text extra : split(before(rest.substr(1), "]"), ','))
      requirement.extras.push_back(canonical_name(trim(extra)));
    rest = after(rest, "]");
  }
  requirement.bound = trim(rest, " \t()");
  const Text extra = trim(after(after(line, ";"), "extra"), " \t='\"");
  requirement.extra = canonical_name(extra.substr(0, extra.find_first_of("'\"")));
  return requirement;
}

// The byte that the text starts with, as two hexadecimal digits.
std::optional<char> hex_byte(Text text) {
  const std::string digits(text.substr(0, 2));
  const char* end = digits.data() + digits.size();
  unsigned char byte = 0;
  if (digits.size() != 2 || std::from_chars(digits.data(), end, byte, 16).ptr != end)
    return std::nullopt;
  return static_cast<char>(byte);
}

std::string unescaped(Text url) {
  std::string text;
  for (size_t i = 0; i < url.size(); ++i) {
    const std::optional<char> byte = url[i] == '%' ? hex_byte(url.substr(i + 1)) : std::nullopt;
    text += byte.value_or(url[i]);
    i += byte ? 2 : 0;
  }
  return text;
}

// The first string in Python code, with the escapes that a path can need.
std::string first_string(Text code) {
  const size_t start = code.find_first_of("'\"");
  if (start == Text::npos)
    return {};
  const bool raw = ends_with(code.substr(0, start), "r");
  std::string text;
  for (size_t i = start + 1; i < code.size() && code[i] != code[start]; ++i) {
    const bool escaped = code[i] == '\\' && !raw && i + 1 < code.size();
    i += escaped;
    const std::optional<char> byte =
        escaped && code[i] == 'x' ? hex_byte(code.substr(i + 1)) : std::nullopt;
    text += byte.value_or(code[i]);
    i += byte ? 2 : 0;
  }
  return text;
}

std::optional<uint64_t> size_in(Text line) {
  const std::string digits(line.substr(line.rfind(',') + 1));
  uint64_t size = 0;
  const std::errc error = std::from_chars(digits.data(), digits.data() + digits.size(), size).ec;
  return error == std::errc() ? std::optional(size) : std::nullopt;
}

// Keeps only the top levels, as most of a conda record is checksums further down.
json shallow_json(Text text) {
  const auto keep = [](int depth, json::parse_event_t event, json&) {
    const bool opens =
        event == json::parse_event_t::object_start || event == json::parse_event_t::array_start;
    return !opens || depth < 2;
  };
  return json::parse(text, keep, false);
}

std::string string_in(const json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

Strings strings_in(const json& object, const char* key) {
  Strings all;
  if (const auto found = object.find(key); found != object.end())
    for (const json& item : *found)
      if (item.is_string())
        all.push_back(item.get<std::string>());
  return all;
}

} // namespace

std::string canonical_name(Text name) {
  std::string result;
  for (const char c : lower(name)) {
    if (!contains("-_.", Text(&c, 1)))
      result += c;
    else if (!ends_with(result, "-"))
      result += '-';
  }
  return result;
}

std::vector<Text> lines(Text text) {
  std::vector<Text> found;
  for (const Text line : split(without_mark(text), '\n'))
    if (!trim(line).empty())
      found.push_back(trim(line));
  return found;
}

Metadata read_metadata(Text text) {
  Metadata metadata;
  for (const Text line : split(trim(without_mark(text)), '\n')) {
    if (line.empty() || line == "\r") // the description follows
      break;
    const std::string key = lower(before(line, ":"));
    const Text value = trim(after(line, ":"));
    if (key == "name" && metadata.name.empty())
      metadata.name = value;
    else if (key == "version" && metadata.version.empty())
      metadata.version = value;
    else if (key == "requires-dist")
      metadata.needs.push_back(read_requirement(value));
  }
  return metadata;
}

std::vector<Recorded> read_record(Text text) {
  std::vector<Recorded> files;
  for (const Text line : lines(text)) {
    std::string& path = files.emplace_back(Recorded{"", size_in(line)}).path;
    if (!starts_with(line, "\"")) {
      path = before(line, ",");
      continue;
    }
    for (size_t i = 1; i < line.size(); ++i) {
      const bool doubled = line.substr(i, 2) == "\"\"";
      if (line[i] == '"' && !doubled)
        break;
      i += doubled;
      path += line[i];
    }
  }
  return files;
}

Metadata read_conda_meta(Text text) {
  const json record = shallow_json(text);
  if (!record.is_object())
    throw Error("not valid JSON");
  Metadata metadata;
  metadata.name = string_in(record, "name");
  metadata.version = string_in(record, "version");
  metadata.files = strings_in(record, "files");
  if (metadata.name.empty())
    throw Error("it names no package");
  for (const std::string& requirement : strings_in(record, "depends"))
    metadata.needs.push_back(read_requirement(requirement));
  return metadata;
}

std::string read_editable_folder(Text text) {
  const json origin = shallow_json(text);
  const std::string url = string_in(origin, "url");
  const json::json_pointer editable("/dir_info/editable");
  if (!starts_with(url, "file://") || !origin.contains(editable) || origin.at(editable) != true)
    return {};
  const std::string path = unescaped(after(url, "file://"));
  return path.size() > 2 && path[2] == ':' ? path.substr(1) : path; // file:///C:/src
}

std::string read_setting(Text text, Text key) {
  for (const Text line : lines(text))
    if (lower(trim(before(line, "="))) == key)
      return std::string(trim(after(line, "=")));
  return {};
}

Strings read_added_sites(Text line) {
  constexpr Text kCall = "addsitedir(";
  constexpr Text kDecoded = "__import__(\"os\").fsdecode("; // uv's way to write any bytes
  Strings folders;
  for (Text rest = after(line, kCall); !rest.empty(); rest = after(rest, kCall)) {
    const Text argument = starts_with(rest, kDecoded) ? rest.substr(kDecoded.size()) : rest;
    if (argument.substr(0, 2).find_first_of("'\"") != Text::npos)
      folders.push_back(first_string(before(argument, kCall)));
  }
  return folders;
}

std::vector<Mention> read_mentions(Text text, Text name) {
  constexpr size_t kLongest = 100; // of a table's name or a key, as each mention has a copy
  std::vector<Mention> mentions;
  Mention place;
  for (const Text line : lines(text)) {
    if (starts_with(line, "[")) {
      place = Mention();
      place.table = trim(before(line, "]"), "[ ").substr(0, kLongest);
      continue;
    }
    Text rest = line;
    if (line.find('=') < line.find_first_of("'\"#"))
      place.key = trim(before(line, "=")).substr(0, kLongest);
    const bool is_list = contains(place.table, "dependenc") || contains(place.key, "dependenc");
    for (size_t at = rest.find_first_of("'\"#"); is_list && at != Text::npos && rest[at] != '#';
         at = rest.find_first_of("'\"#")) {
      const Text quote = rest.substr(at, 1);
      const Text entry = before(rest.substr(at + 1), quote);
      rest = after(rest.substr(at + 1), quote);
      if (read_requirement(entry).name == name)
        mentions.push_back({place.table, place.key, contains(entry, ";")});
    }
  }
  return mentions;
}

Version read_cuda_version(Text text) {
  for (const Text line : lines(text))
    if (trim(line.substr(0, line.find_first_of(":="))) == "cuda")
      return Version::parse(first_string(after(line, "=")));
  return {};
}

} // namespace cuda_arch
