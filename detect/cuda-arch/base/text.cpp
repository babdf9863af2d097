#include "base/text.hpp"

#include <algorithm>

#include "../../probe/print.hpp"

namespace cuda_arch {

Text after(Text text, Text mark) {
  const size_t at = text.find(mark);
  return at == Text::npos ? Text() : text.substr(at + mark.size());
}

Text before(Text text, Text mark) {
  return text.substr(0, text.find(mark));
}

Text trim(Text text, Text unwanted) {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

std::vector<Text> split(Text text, char separator) {
  std::vector<Text> parts;
  for (size_t end = text.find(separator); end != Text::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::vector<Text> words(Text text) {
  std::vector<Text> found;
  for (text = trim(text); !text.empty(); text = trim(text.substr(found.back().size())))
    found.push_back(text.substr(0, text.find_first_of(" \t\r\n")));
  return found;
}

std::string lower(Text text) {
  std::string result(text);
  for (char& c : result)
    if (c >= 'A' && c <= 'Z')
      c = static_cast<char>(c - 'A' + 'a');
  return result;
}

std::string replace_all(Text text, Text from, Text to) {
  std::string result;
  for (; contains(text, from); text = after(text, from))
    result.append(before(text, from)).append(to);
  return result.append(text);
}

std::string join(const Strings& parts, Text separator) {
  std::string result;
  for (const std::string& part : parts)
    result.append(&part == parts.data() ? Text() : separator).append(part);
  return result;
}

std::string first_few(const Strings& names, Text separator) {
  constexpr size_t kShown = 5;
  if (names.size() <= kShown)
    return join(names, separator);
  return join({names.begin(), names.begin() + kShown}, separator) + " and " +
         std::to_string(names.size() - kShown) + " more";
}

void add_once(Strings& list, const std::string& item) {
  if (std::find(list.begin(), list.end(), item) == list.end())
    list.push_back(item);
}

std::string counted(size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string printable(Text text) {
  const std::string terminated(text);
  std::string result;
  for (size_t at = 0; at < terminated.size();) {
    const auto* start = reinterpret_cast<const unsigned char*>(&terminated[at]);
    const auto length = static_cast<size_t>(probe::printable_length(start));
    result += length ? text.substr(at, length) : "?";
    at += length ? length : 1;
  }
  return result;
}

std::optional<int> to_number(Text text) {
  if (text.empty() || text.size() > 9 || text.find_first_not_of(kDigits) != Text::npos)
    return std::nullopt;
  return std::stoi(std::string(text));
}

std::vector<int> dotted_numbers(Text text) {
  std::vector<int> numbers;
  for (const Text part : split(text, '.')) {
    const std::optional<int> number = to_number(part);
    if (!number)
      return {};
    numbers.push_back(*number);
  }
  return numbers;
}

Version Version::parse(Text text) {
  const std::vector<int> parts = dotted_numbers(text);
  if (parts.size() < 2 || parts.size() > 3 || parts[0] == 0 || parts[0] > 99 || parts[1] > 99)
    return {};
  return {parts[0], parts[1]};
}

} // namespace cuda_arch
