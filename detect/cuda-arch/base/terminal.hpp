// All text for people goes through here, so that no name from a file can steer the terminal.
#pragma once

#include <cstdio>

#include "base/text.hpp"

namespace cuda_arch {

enum class Colour { plain = 0, faint = 2, red = 31, green = 32, yellow = 33 };

struct Cell {
  std::string text;
  Colour colour = Colour::plain;
};
using Row = std::vector<Cell>;

// From now on, print_line and print_table write there, and not to standard output.
void print_to(std::FILE* stream);
void print_line(const std::string& text, Colour colour = Colour::plain);
// In columns, with the last cell of each row as long as it likes.
void print_table(const std::vector<Row>& rows);
void print_error(const std::string& message);

// Relative, if it is in the working folder.
std::string shown_path(const std::string& path);

// As one word of a command that is printed to be pasted.
std::string shell_word(const std::string& text);

// A line on standard error that overwrites itself, if that is a terminal.
void show_progress(size_t done, size_t total);
void clear_progress();

} // namespace cuda_arch
