#include "paste/cells.hpp"

#include <algorithm>

#include "gpu/spellings.hpp"
#include "paste/saved.hpp"

namespace cuda_arch {

char separator_of(Text line) {
  const auto count = [&](char c) { return std::count(line.begin(), line.end(), c); };
  if (count(';') > 0 && count(';') >= count(','))
    return ';';
  const bool has_tabs = contains(trim(line), "\t") && !contains(line, ",\t");
  return has_tabs && count('\t') >= count(',') ? '\t' : ',';
}

Strings fields_of(Text line) {
  line = trim(line, " >`");
  if (const Text label = label_of(line); !label.empty() && starts_with(after(line, ":"), " "))
    line = after(line, ":");
  const char separator = separator_of(line);

  Strings fields(1);
  bool quoted = false;
  for (const char c : line)
    if (c == '"')
      quoted = !quoted;
    else if (c == separator && !quoted)
      fields.emplace_back();
    else
      fields.back() += c;
  for (std::string& field : fields) {
    const std::vector<Text> all = words(field);
    field = join(Strings(all.begin(), all.end()), " ");
    if (field.find_first_not_of("0123456789,") == Text::npos)
      field = replace_all(field, ",", ".");
  }
  while (!fields.empty() && fields.back().empty())
    fields.pop_back();
  return fields;
}

bool is_gap(Text field) {
  return field.empty() || field == "N/A" || field == "-" ||
         (starts_with(field, "[") && ends_with(field, "]"));
}

bool is_architecture(const std::string& field) {
  return starts_with(lower(field), "sm_") && read_capability(field);
}

bool is_value(const std::string& field) {
  if (is_gap(field) || is_architecture(field) ||
      is_one_of(field, {"Enabled", "Disabled", "Default", "Exclusive_Process", "Active",
                        "Not Active", "Yes", "No", "WDDM", "TCC"}))
    return true;
  const std::vector<Text> all = words(field);
  const bool is_state = field.size() <= 3 && field[0] == 'P' && to_number(field.substr(1));
  if (is_state || starts_with(field, "GPU-") || (all.size() <= 2 && contains(all.back(), ":")))
    return field.find_first_of(kDigits) != Text::npos;
  if (all.size() == 2 && !is_one_of(all[1], {"MiB", "MB", "GB", "GiB", "W", "%", "MHz"}))
    return false;
  return all.size() <= 2 && contains(kDigits, field.substr(0, 1)) && exact_name(field).empty();
}

int capability_in(const std::string& field) {
  const int whole = to_number(field).value_or(0);
  return whole >= 1 && whole <= 13 ? whole * 10 : read_capability(field);
}

Driver driver_among(const Strings& fields) {
  Driver found;
  for (const std::string& field : fields) {
    const Driver driver = Driver::read(field);
    const bool is_long = dotted_numbers(field).size() > 2;
    if (contains(driver.version, ".") &&
        (is_long || (!found.given() && !ends_with(field, ".00"))) &&
        Driver::numbered(driver.version).cuda)
      found = driver;
  }
  return found;
}

int capability_among(const Strings& values, const Capabilities& known) {
  for (const std::string& value : values) {
    const int number = contains(value, ".") ? read_capability(value) : 0;
    if (number && (known.empty() || known.count(number)))
      return number;
  }
  for (const std::string& value : values)
    if (to_number(value) && known.count(capability_in(value)))
      return capability_in(value);
  return 0;
}

int capability_of_cell(const std::string& cell, const Strings& fields, bool too_wide,
                       const Capabilities& known) {
  if (!to_number(cell))
    return capability_in(cell);
  const auto at = std::find(fields.begin(), fields.end() - 1, cell);
  const bool is_split = too_wide && at != fields.end() - 1 && at[1].size() == 1 && to_number(at[1]);
  const int capability = is_split ? read_capability(cell + "." + at[1]) : capability_in(cell);
  return known.empty() || known.count(capability) ? capability : 0;
}

bool states_one_of(const Strings& fields, const Capabilities& known) {
  return std::any_of(fields.begin(), fields.end(), [&](const std::string& field) {
    return contains(field, ".") && known.count(read_capability(field));
  });
}

size_t index_of_capability(const Strings& fields, int capability) {
  for (size_t i = fields.size(); capability && i-- > 0;)
    if (capability_in(fields[i]) == capability)
      return i;
  return Text::npos;
}

bool is_only_printed(Text value) {
  return ends_with(value, "MiB") || starts_with(value, "GPU-") || value == "[N/A]" ||
         contains(after(after(value, ":"), ":"), ".");
}

bool is_product(const std::string& text) {
  return looks_like_a_product(text) || !exact_name(text).empty();
}

bool names_a_gpu(const std::string& cell) {
  if (is_product(cell) || cell == "Graphics Device")
    return true;
  if (cell.size() < 3 || words(cell).size() > 6 || cell.find_first_of(kDigits) == Text::npos)
    return cell.size() > 2 && !look_up(cell).empty();
  const Strings typed = Typed::parse(cell).words;
  return std::any_of(typed.begin(), typed.end(), is_series) || !look_up(cell).empty();
}

bool is_note(const Strings& fields) {
  return fields.size() == 1 && (starts_with(fields[0], "#") ||
                                (words(fields[0]).size() <= 3 && !ends_with(fields[0], ":")));
}

bool stands_alone(const std::string& name) {
  return name.find_first_of(kDigits) != Text::npos || contains(name, "Device") ||
         (contains(name, " ") && !exact_name(name).empty());
}

std::optional<std::string> name_among(Strings texts, bool surely_a_row) {
  const auto is_aside = [](const std::string& text) {
    return !is_product(text) && words(text).size() <= (text[0] >= 'a' ? 1U : 2U);
  };
  const auto products = std::count_if(texts.begin(), texts.end(), is_product);
  if (products == 1)
    texts.erase(std::remove_if(texts.begin(), texts.end(), is_aside), texts.end());
  if (texts.size() > 1 && (products > 1 || !surely_a_row))
    return std::nullopt;
  return join(texts, " ");
}

bool has_values_of(const Strings& row, const Strings& fields) {
  const auto agree = [](const std::string& own, const std::string& other) {
    return !is_value(own) || is_value(other);
  };
  return std::any_of(row.begin(), row.end(), is_value) &&
         std::equal(row.begin(), row.end(), fields.begin(), agree);
}

Strings texts_beside(const Strings& row, const Strings& fields) {
  Strings texts;
  for (size_t i = 0; i < fields.size(); ++i)
    if (!is_value(fields[i]) ||
        (fields[i].size() == 4 && to_number(fields[i]) && i < row.size() && !is_value(row[i])))
      texts.push_back(fields[i]);
  return texts;
}

} // namespace cuda_arch
