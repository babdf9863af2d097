// Reading the output of programs, amid prose.
#pragma once

#include "paste/sightings.hpp"

namespace cuda_arch {

// All that a text shows: nvidia-smi's table, -L, -q and CSV, deviceQuery, and programs' logs.
Sightings read_pasted(Text text);

// Reads a line of any program that states a GPU's capability, if it is one.
bool read_stated(Text line, Sightings& found);

// Whether the lower-case text before a value is a sentence, or speaks of what some code needs.
// About a device, programs write short sentences too.
bool is_sentence(Text lead, bool about_a_device);

// Reads CSV, line by line, with or without a header.
class CsvReader {
public:
  void read(Text line, Sightings& found);
  // Whether a cell is like sm_70, which by itself also reads as a log's statement.
  static bool has_an_architecture(Text line);
  // The next lines are the answer to a query for these, as in "name,compute_cap".
  void expect_rows(Text titles);
  // The line was another kind of output.
  void skip() {
    after_prose = false;
    end_rows();
  }

private:
  struct Line {
    Strings fields;
    char separator;
  };
  // The last row that surely was one.
  struct Shape {
    Line line;
    size_t capability; // the index of that field, if it has one
    bool interrupted;  // by a sentence
  };
  enum class Column : uint8_t { other, measure, name, product, capability, driver, cuda };
  static Column column_of(Text title);
  bool read_header(const Strings& fields);
  std::string cell(const Strings& fields, Column column) const;
  std::string name_in(const Strings& fields) const;
  Driver driver_in(const Strings& fields) const; // where no column is the driver's
  Driver driver_of(const Strings& fields) const; // where there is no header
  bool read_row(const Strings& fields, Sightings& found);
  bool read_bare_row(const Line& line, Sightings& found);
  bool read_neighbour(const Line& line, const Shape& beside, Sightings& found) const;
  void see_shape(const Line& line, size_t capability, Sightings& found);
  void see_no_row(const Line& line);
  void end_rows();

  std::vector<Column> columns; // of the header above the current rows
  size_t last_width = 0;       // the number of fields, if the last line was a row
  std::optional<Trust> trust;  // of the current rows, by their header and the first of them
  std::optional<Shape> shape;
  std::vector<Line> unsure; // the lines before any such row, which may turn out to be rows too
  std::string odd; // a line of the rows' width that is no row: prose, unless more rows follow
  bool asked = false;
  bool after_prose = false;
  bool fenced = false; // within a Markdown code block
};

} // namespace cuda_arch
