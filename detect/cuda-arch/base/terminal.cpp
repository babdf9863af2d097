#include "base/terminal.hpp"

#include <algorithm>
#include <filesystem>

#include "base/system.hpp"

namespace cuda_arch {
namespace {

std::FILE* destination = stdout;

std::string paint(const Cell& cell) {
  static const bool coloured =
      system::is_terminal(destination) && system::variable("NO_COLOR").empty();
  if (!coloured || cell.colour == Colour::plain)
    return printable(cell.text);
  return "\x1B[" + std::to_string(static_cast<int>(cell.colour)) + "m" + printable(cell.text) +
         "\x1B[0m";
}

size_t width(const Cell& cell) {
  const std::string text = printable(cell.text);
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  return static_cast<size_t>(std::count_if(text.begin(), text.end(), starts_character));
}

bool progress_shown = false;

} // namespace

void print_to(std::FILE* stream) {
  destination = stream;
}

void print_line(const std::string& text, Colour colour) {
  std::fprintf(destination, "%s\n", paint({text, colour}).c_str());
}

void print_table(const std::vector<Row>& rows) {
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i + 1 < row.size(); ++i)
      widths[i] = std::max(widths[i], width(row[i]));
  }
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i)
      line +=
          paint(row[i]) + std::string(i + 1 < row.size() ? widths[i] + 2 - width(row[i]) : 0, ' ');
    std::fprintf(destination, "%s\n", line.substr(0, line.find_last_not_of(' ') + 1).c_str());
  }
}

void print_error(const std::string& message) {
  std::fflush(stdout);
  std::fprintf(stderr, "cuda-arch: %s\n", printable(message).c_str());
}

std::string shown_path(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path here = fs::current_path(ignored);
  const fs::path relative = fs::path(path).lexically_relative(here);
  const bool is_beneath =
      here.has_relative_path() && !relative.empty() && *relative.begin() != "..";
  return is_beneath ? relative.string() : path;
}

std::string shell_word(const std::string& text) {
  const bool plain = lower(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-+./:") ==
                     std::string::npos;
  return plain && !text.empty() ? text : "'" + replace_all(text, "'", "'\\''") + "'";
}

void show_progress(size_t done, size_t total) {
  static unsigned turn = 0; // one large wheel keeps the count still
  progress_shown = system::is_terminal(stderr);
  if (progress_shown)
    std::fprintf(stderr, "\r%c Read %zu of %s", "|/-\\"[turn++ % 4], done,
                 counted(total, "file").c_str());
}

void clear_progress() {
  if (progress_shown)
    std::fputs("\r\x1B[K", stderr);
}

} // namespace cuda_arch
