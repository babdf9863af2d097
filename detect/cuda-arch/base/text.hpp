// Text, versions, and the one kind of error.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cuda_arch {

// Bad input. The message names the cause; whoever knows the file adds its name.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Text = std::string_view;
using Strings = std::vector<std::string>;

constexpr Text kDigits = "0123456789";

inline bool starts_with(Text text, Text start) {
  return text.substr(0, start.size()) == start;
}

inline bool ends_with(Text text, Text end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

inline bool contains(Text text, Text part) {
  return text.find(part) != Text::npos;
}

inline bool is_one_of(Text text, std::initializer_list<Text> all) {
  return std::find(all.begin(), all.end(), text) != all.end();
}

// What follows the first `mark`, or nothing.
Text after(Text text, Text mark);
// What precedes the first `mark`, or all.
Text before(Text text, Text mark);
Text trim(Text text, Text unwanted = " \t\r\n");
std::vector<Text> split(Text text, char separator);
std::vector<Text> words(Text text);
std::string lower(Text text);
std::string replace_all(Text text, Text from, Text to);
std::string join(const Strings& parts, Text separator);
// "a, b, c, d, e and 2 more".
std::string first_few(const Strings& names, Text separator = ", ");
void add_once(Strings& list, const std::string& item);

// "1 fatbin", "2 fatbins".
std::string counted(size_t count, const std::string& noun);
// Safe for a terminal: control characters and broken UTF-8 become question marks.
std::string printable(Text text);
// Up to nine digits and nothing else.
std::optional<int> to_number(Text text);
// The parts of 550.54.14, which compare as versions do; empty for any other text.
std::vector<int> dotted_numbers(Text text);

// Of a toolkit, a driver's CUDA or a PTX ISA. 0.0 stands for "not known".
struct Version {
  int major = 0;
  int minor = 0;

  // Reads 12.4 or 12.4.1.
  static Version parse(Text text);
  std::string str() const { return std::to_string(major) + "." + std::to_string(minor); }
  explicit operator bool() const { return major > 0; }
  bool operator<(Version other) const {
    return major != other.major ? major < other.major : minor < other.minor;
  }
  bool operator>(Version other) const { return other < *this; }
  bool operator>=(Version other) const { return !(*this < other); }
  bool operator!=(Version other) const { return *this < other || other < *this; }
};

} // namespace cuda_arch
