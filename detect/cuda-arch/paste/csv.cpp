// The CSV of nvidia-smi, also after a spreadsheet or a person has rewritten it.
#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.hpp"
#include "gpu/names.hpp"
#include "gpu/spellings.hpp"
#include "paste/cells.hpp"
#include "paste/pasted.hpp"
#include "paste/saved.hpp"

namespace cuda_arch {

CsvReader::Column CsvReader::column_of(Text title) {
  std::string key = lower(before(before(title, "["), "("));
  key.erase(std::remove_if(key.begin(), key.end(), [](char c) { return c < 'a' || c > 'z'; }),
            key.end());
  if (words(title).size() > 3 || title.find_first_of(kDigits) != Text::npos)
    return Column::other;
  for (const Text prefix : {"nvidia", "gpu"})
    if (starts_with(key, prefix) && key != prefix)
      key.erase(0, prefix.size());
  for (const Text quantity : {"power", "watt", "tdp", "price", "cost", "memory", "clock"})
    if (contains(key, quantity))
      return Column::measure;
  if (key == "name")
    return Column::name;
  if (is_one_of(key, {"gpu", "model", "modelname", "type", "card", "product", "productname",
                      "device", "devicename"}))
    return Column::product;
  if (contains(key, "computecap") || ends_with(key, "capability") ||
      is_one_of(key, {"cc", "cap", "compute", "sm"}))
    return Column::capability;
  if (is_one_of(key, {"cuda", "cudaversion", "cudadriver", "cudadriverversion", "drivercuda"}))
    return Column::cuda;
  return (contains(key, "driver") || starts_with(key, "drv")) && !contains(key, "model") &&
                 !contains(key, "date")
             ? Column::driver
             : Column::other;
}

// One word by itself is a header only as nvidia-smi spells it.
bool CsvReader::read_header(const Strings& fields) {
  std::vector<Column> found;
  for (const std::string& field : fields) {
    if (field.find_first_of(kDigits) == 0 || words(field).size() > 4 ||
        starts_with(field, "and ") || field == "N/A" || is_product(field))
      return false;
    found.push_back(column_of(field));
  }
  const bool is_header =
      fields.size() == 1
          ? is_one_of(lower(fields[0]), {"name", "gpu_name", "compute_cap", "driver_version"})
          : std::any_of(found.begin(), found.end(),
                        [](Column c) { return c != Column::other && c != Column::measure; });
  if (is_header) {
    columns = found;
    last_width = 0;
    trust.reset();
    if (std::count(fields.begin(), fields.end(), "name"))
      trust = Trust::certain;
  }
  return is_header;
}

std::string CsvReader::cell(const Strings& fields, Column column) const {
  // "GPU" may head an index, so a product has the first claim.
  std::string found;
  for (size_t i = 0; i < std::min(fields.size(), columns.size()); ++i)
    if (columns[i] == column && !is_gap(fields[i]) &&
        (found.empty() || (exact_name(found).empty() && !to_number(fields[i]))))
      found = fields[i];
  return found;
}

// Beside a column of products, "Name" heads the hosts, and one may be called thor.
std::string CsvReader::name_in(const Strings& fields) const {
  const std::string name = cell(fields, Column::name);
  const std::string product = cell(fields, Column::product);
  const std::string& chosen =
      name.empty() || names_a_gpu(product) ||
              (!names_a_gpu(name) && !product.empty() && !to_number(product))
          ? product
          : name;
  return to_number(chosen) && chosen.size() < 3 ? "" : chosen;
}

// A column of CUDA versions may be the toolkit's, so the driver's number goes first.
Driver CsvReader::driver_in(const Strings& fields) const {
  Strings others;
  for (size_t i = 0; i < fields.size(); ++i)
    if (i >= columns.size() || columns[i] == Column::other)
      others.push_back(fields[i]);
  const Driver driver = driver_among(others);
  return driver.given() ? driver : Driver{Driver::read(cell(fields, Column::cuda)).cuda, ""};
}

bool CsvReader::read_row(const Strings& fields, Sightings& found) {
  const auto has = [&](Column column) {
    return std::count(columns.begin(), columns.end(), column) > 0;
  };
  const std::string name = name_in(fields);
  const std::string number = cell(fields, Column::capability);
  const Capabilities known = exact_name(name);
  const int capability = capability_of_cell(number, fields, fields.size() > columns.size(), known);
  const std::string written = cell(fields, Column::driver);
  const Driver driver = Driver::read(written);
  const bool titled = has(Column::capability) || has(Column::driver);
  const bool is_like_a_row = fields.size() > 1 && (titled || last_width == fields.size()) &&
                             std::any_of(fields.begin(), fields.end(), is_value);
  const bool is_named = titled && (is_product(name) || to_number(name));
  if (!capability && driver.version.empty() && !is_named &&
      (fields.size() > columns.size() || (!is_like_a_row && !names_a_gpu(name))))
    return false; // prose with commas

  if (!written.empty() && !driver.given())
    throw Error("the driver \"" + written + "\" in its CSV is not like 550.54.14 or 12.4");
  if (!capability && name.empty() && !number.empty())
    throw Error("the capability \"" + number + "\" in its CSV is not like 8.6");
  if (!capability && name.empty() && driver.given() &&
      (has(Column::name) || has(Column::product) || has(Column::capability)))
    throw Error("a row of its CSV has the driver " + written + ", but no GPU");
  const Driver seen = driver.given() ? driver : driver_in(fields);
  if (!trust)
    trust = titled || seen.given() || looks_like_a_product(name) ? Trust::certain : Trust::likely;
  // A row whose driver is left blank does not have its neighbour's.
  const bool stands_apart = has(Column::driver) && !seen.given();
  if (stands_apart)
    found.start_machine();
  found.see_driver(seen);
  // Whatever the header says, a name with its own capability beside it is no benchmark's.
  found.see({name, capability, /*index=*/std::nullopt,
             states_one_of(fields, known) ? Trust::certain : *trust});
  if (stands_apart)
    found.start_machine();
  return true;
}

// Where the row before has a driver, a bare branch such as 470 is one too.
Driver CsvReader::driver_of(const Strings& fields) const {
  Driver driver = driver_among(fields);
  if (driver.given() || !shape || shape->line.fields.size() != fields.size())
    return driver;
  const Strings& row = shape->line.fields;
  const auto at = std::find(row.begin(), row.end(), driver_among(row).version);
  return at == row.end() || at->empty()
             ? driver
             : Driver::read(fields[static_cast<size_t>(at - row.begin())]);
}

// --format=csv,noheader: one name, and values that are told by their shape.
bool CsvReader::read_bare_row(const Line& line, Sightings& found) {
  const Strings& fields = line.fields;
  Strings values;
  Strings texts;
  for (const std::string& field : fields)
    (is_value(field) ? values : texts).push_back(field);
  const Driver driver = driver_of(fields);
  const bool surely_a_row = dotted_numbers(driver.version).size() > 2 && values.size() > 1;
  const std::optional<std::string> name = name_among(texts, surely_a_row);
  if (!name)
    return false;

  const Capabilities known = exact_name(*name);
  const int capability = capability_among(values, known);
  const bool goes_with_last =
      known.empty() && last_width == fields.size() && last_width > 1 && texts.size() == 1;
  const std::array signs{capability != 0, driver.given(),
                         asked || goes_with_last ||
                             std::any_of(values.begin(), values.end(), is_only_printed)};
  const auto count = std::count(signs.begin(), signs.end(), true);
  const bool is_a_word = !name->empty() && name->front() >= 'a' && !surely_a_row;
  if ((count < 2 || is_a_word) && !is_product(*name))
    return false;
  if (name->empty() && !capability && !asked)
    return false;
  if (count == 0 && (texts.size() > 1 || !stands_alone(*name)))
    return false;
  const bool is_certain = count > 0 || (fenced && looks_like_a_product(*name));
  if (!is_certain && (after_prose || shape))
    return false;
  if (is_certain)
    see_shape(line, index_of_capability(fields, capability), found);
  found.see_driver(driver);
  found.see(
      {*name, capability, /*index=*/std::nullopt, is_certain ? Trust::certain : Trust::doubtful});
  if (!is_certain)
    unsure.push_back(line);
  return true;
}

// Notes a row that is certain, and reads the lines above it again.
void CsvReader::see_shape(const Line& line, size_t capability, Sightings& found) {
  shape = {line, capability, false};
  for (const Line& above : std::exchange(unsure, {}))
    read_neighbour(above, *shape, found);
}

// A line beside a row that is certain. If it names a GPU or has the row's values, it is a row too,
// however little it says by itself; its name is then looked up, or refused.
bool CsvReader::read_neighbour(const Line& line, const Shape& beside, Sightings& found) const {
  const Strings& fields = line.fields;
  const Strings& row = beside.line.fields;
  const auto is_long = [](const std::string& field) {
    return words(field).size() > 6 && !is_product(field);
  };
  if ((line.separator != beside.line.separator && (fields.size() > 1 || beside.interrupted)) ||
      fields.size() > row.size() + 1 || std::any_of(fields.begin(), fields.end(), is_long))
    return false;
  const bool is_alike = fields.size() == row.size();
  const bool has_its_values = is_alike && has_values_of(row, fields);
  const Strings texts = texts_beside(row, fields);
  Strings names;
  std::copy_if(fields.begin(), fields.end(), std::back_inserter(names), is_product);
  if (names.empty() && (has_its_values || !is_alike || texts.size() == 1))
    std::copy_if(texts.begin(), texts.end(), std::back_inserter(names),
                 [](const std::string& text) { return text.size() > 2 && !look_up(text).empty(); });
  if (names.empty() && !has_its_values)
    return false;
  const int capability =
      is_alike && beside.capability < fields.size() ? capability_in(fields[beside.capability]) : 0;
  if (names.empty() && texts.empty() && !capability)
    throw Error("the row \"" + join(fields, ", ") + "\" of its CSV has no GPU");
  if (names.empty())
    names.push_back(join(texts, " "));
  found.see_driver(driver_of(fields));
  for (const std::string& name : names) {
    const Capabilities known = look_up(name);
    found.see({name, known.empty() || known.count(capability) ? capability : 0,
               /*index=*/std::nullopt, Trust::certain});
  }
  return true;
}

// A sentence ends the rows, unless their separator is none that prose has. So do more lines than a
// table could have, as in a log.
void CsvReader::see_no_row(const Line& line) {
  const Strings& fields = line.fields;
  const bool is_a_sentence = fields.size() == 1 && !is_note(fields) && !is_product(fields[0]);
  if (is_a_sentence && shape && shape->line.separator != ',')
    shape->interrupted = true;
  else if (is_a_sentence || unsure.size() >= limit::kSightings)
    end_rows();
  else if (!shape)
    unsure.push_back(line);
}

bool CsvReader::has_an_architecture(Text line) {
  const Strings fields = fields_of(line);
  return fields.size() > 1 && std::any_of(fields.begin(), fields.end(), is_architecture);
}

void CsvReader::end_rows() {
  odd.clear();
  shape.reset();
  unsure.clear();
}

void CsvReader::expect_rows(Text titles) {
  end_rows();
  asked = true;
  columns.clear();
  read_header(fields_of(titles));
}

void CsvReader::read(Text line, Sightings& found) {
  const Strings fields = fields_of(line);
  if (starts_with(trim(line, " >"), "```")) {
    fenced = !fenced;
    end_rows();
    asked = asked && fenced;
    return;
  }
  if (fields.empty() || line.find_first_not_of("-=+, ;\t") == Text::npos ||
      is_one_of(lower(fields[0]), {"total", "totals", "sum"}))
    return;
  if (std::count(line.begin(), line.end(), '"') % 2 == 1 && contains(fields.back(), " ") &&
      !exact_name(fields.back()).empty())
    throw Error("the quotes around \"" + fields.back() +
                "\" do not close. Put its row on one line");
  if (read_header(fields)) {
    end_rows();
    return;
  }
  const Line cells{fields, separator_of(line)};
  const bool is_titled = !columns.empty() && read_row(fields, found);
  if (is_titled && trust == Trust::certain) {
    const auto at = std::find(columns.begin(), columns.end(), Column::capability);
    see_shape(cells, at == columns.end() ? Text::npos : static_cast<size_t>(at - columns.begin()),
              found);
  }
  const bool is_row =
      is_titled || read_bare_row(cells, found) || (shape && read_neighbour(cells, *shape, found));
  if (is_row && !odd.empty())
    throw Error("the row \"" + odd + "\" of its CSV has no GPU that is known");
  if (!is_row && shape && fields.size() > 1 && last_width == fields.size())
    odd = join(fields, ", ");
  last_width = is_row ? fields.size() : 0;
  after_prose = !is_row;
  if (!is_row) {
    if (columns.size() < 2 || !is_note(fields))
      columns.clear();
    see_no_row(cells);
    asked = false;
    found.see_prose();
  }
}

} // namespace cuda_arch
