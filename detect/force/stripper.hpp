// Reading an nvcc command as nvcc does, and taking its architecture flags out.
#pragma once

#include "codes.hpp"
#include "options.hpp"

namespace cuda_arch {
namespace force {

struct Command {
  Words words;           // any launchers, nvcc and its arguments
  std::string prepended; // NVCC_PREPEND_FLAGS
  std::string appended;  // NVCC_APPEND_FLAGS
};

// The files that a command names.
struct Files {
  virtual ~Files() = default;
  // The contents of a file, or "" if it cannot be read; nvcc will say so.
  virtual std::string read(const std::string& path) = 0;
  // The path of a file that holds a text.
  virtual std::string store(const std::string& text) = 0;
};

// Gives the plan; see read_plan. It is spelt as a macro, so that clangd and nvcc can take it too.
const char* const list_option = "-D_CUDA_ARCH_LIST=";
// Says that the command has the plan's codes from the module, in place of the project's.
const char* const instead_option = "-D_CUDA_ARCH_INSTEAD_OF=";

inline bool is_our_option(const std::string& word) {
  return starts_with(word, list_option) || starts_with(word, instead_option);
}

class Stripper {
public:
  // What goes: the architectures, or also all that says what the command makes and where.
  enum class Depth { architectures, outputs };

  std::vector<Role> roles; // of the options that were met
  Words inputs;
  std::string language;
  std::string output;
  std::string list;       // the last list_option, whole
  std::string instead;    // likewise
  bool names_lto = false; // as in code=lto_80
  bool names_sass = false;

  Stripper(Files& named_files, Depth wanted) : files(named_files), depth(wanted) {}

  Command strip(const Command& given) {
    Command result;
    result.prepended = strip_text(given.prepended);
    const size_t first = first_argument(given.words);
    for (size_t at = 0; at < first; ++at)
      if (!take_our_option(given.words[at]))
        result.words.push_back(given.words[at]);
    const Words arguments(given.words.begin() + static_cast<long>(first), given.words.end());
    const Words stripped = strip_words(arguments);
    for (size_t at = 0; at < arguments.size(); ++at)
      if (!stripped[at].empty() || arguments[at].empty())
        result.words.push_back(stripped[at]);
    result.appended = strip_text(given.appended);
    return result;
  }

  bool saw(Role role) const { return has(roles, role); }

  // The first input that is CUDA source, or "".
  std::string source() const {
    for (const std::string& input : inputs)
      if (language.empty() ? ends_with(input, ".cu") : language == "cu")
        return input;
    return "";
  }

  // The codes that the command names, as often as it names them.
  Codes asked() const {
    Codes codes = generated;
    if (is_shorthand())
      codes.push_back(image_code(arch, arch));
    for (const std::string& image : images)
      codes.push_back(image_code(arch, image));
    return codes;
  }

  // The code of an -arch without -code, or one with the number 0.
  Code shorthand() const { return image_code(arch, is_shorthand() ? arch : ""); }

private:
  Files& files;
  Depth depth;
  int nesting = 0; // of texts within the command
  int files_read = 0;
  std::string arch; // the last -arch counts
  Words images;     // of every -code
  Codes generated;  // by every -gencode

  bool is_shorthand() const { return images.empty() && !arch.empty(); }

  // Where nvcc's own arguments begin; those of a launcher are not to be read as its.
  static size_t first_argument(const Words& words) {
    for (size_t at = 0; at < words.size() && words[at] != "-o"; ++at) {
      const std::string name = words[at].substr(words[at].find_last_of("/\\") + 1);
      if (name == "nvcc" || name == "nvcc.exe")
        return has_architectures_before(words, at) ? 0 : at + 1;
    }
    return 0;
  }

  // If so, a compiler of another name came first, and "nvcc" is only a path among its arguments.
  static bool has_architectures_before(const Words& words, size_t end) {
    for (size_t at = 0; at < end; ++at) {
      const Role role = option_named(words[at].substr(0, words[at].find('='))).role;
      if (role == Role::arch || role == Role::code || role == Role::gencode || role == Role::file)
        return true;
    }
    return false;
  }

  // The words, with "" in place of each that goes.
  Words strip_words(Words words) {
    for (size_t at = 0; at < words.size(); ++at) {
      const std::string word = nesting ? unquoted(words[at]) : words[at]; // or a shell has done so
      const size_t equals = word.find('=');
      const Option option = option_named(word.substr(0, equals));
      const size_t start = at;
      std::string value = equals == std::string::npos ? "" : word.substr(equals + 1);
      if (option.has_value && equals == std::string::npos) {
        if (++at == words.size())
          break;
        value = nesting ? unquoted(words[at]) : words[at];
      }
      add(roles, option.role);
      if (option.role == Role::file) {
        const std::string paths = strip_files(value);
        if (paths != value)
          words[at] = (at == start ? word.substr(0, equals + 1) : "") + quoted(paths);
      } else if (option.role == Role::none ? take_word(word) : take_option(option.role, value)) {
        words[start].clear();
        words[at].clear();
      }
    }
    return words;
  }

  // The same for an options file or a variable. All else keeps its quotes and spacing.
  std::string strip_text(const std::string& text) {
    Words gaps(1);
    Words words;
    for (size_t at = 0; at < text.size();) {
      const size_t end = end_of_word(text, at);
      if (end == at) {
        gaps.back() += text[at++];
      } else {
        words.push_back(text.substr(at, end - at));
        gaps.emplace_back();
        at = end;
      }
    }
    ++nesting;
    words = strip_words(words);
    --nesting;
    std::string result = gaps[0];
    for (size_t at = 0; at < words.size(); ++at)
      result += words[at] + gaps[at + 1];
    return result;
  }

  static size_t end_of_word(const std::string& text, size_t at) {
    for (bool in_quotes = false; at < text.size(); ++at) {
      const char letter = text[at];
      if (letter == '\\' && at + 1 < text.size())
        ++at;
      else if (letter == '"')
        in_quotes = !in_quotes;
      else if (!in_quotes && (letter == ' ' || (letter >= '\t' && letter <= '\r')))
        break;
    }
    return at;
  }

  static std::string unquoted(const std::string& word) {
    std::string text;
    for (size_t at = 0; at < word.size(); ++at) {
      const bool escapes = word.compare(at, 2, "\\ ") == 0 || word.compare(at, 2, "\\\"") == 0;
      if (word[at] != '"' && !escapes)
        text += word[at];
    }
    return text;
  }

  std::string quoted(const std::string& paths) const {
    return nesting && paths.find('"') == std::string::npos ? '"' + paths + '"' : paths;
  }

  // The paths in the value of -optf. nvcc splits it at commas outside quotes, and drops the quotes.
  static Words paths_in(const std::string& value) {
    Words paths(1);
    bool in_quotes = false;
    for (const char letter : value) {
      if (letter == '"')
        in_quotes = !in_quotes;
      else if (letter == ',' && !in_quotes)
        paths.emplace_back();
      else
        paths.back() += letter;
    }
    return paths;
  }

  // That value, with a stripped copy in place of each file that needs one.
  std::string strip_files(const std::string& value) {
    std::string result;
    bool changed = false;
    for (std::string path : paths_in(value)) {
      // Files that name each other must not keep us from nvcc's complaint.
      const std::string text = nesting < 16 && ++files_read < 1000 ? files.read(path) : "";
      const std::string stripped = strip_text(text);
      if (stripped != text) {
        path = files.store(stripped);
        changed = true;
      }
      result += result.empty() ? "" : ",";
      result += path.find(',') == std::string::npos ? path : '"' + path + '"';
    }
    return changed ? result : value;
  }

  // An image takes the suffix of its source: compute_100f makes sm_103 into 103f.
  static Code image_code(const std::string& source, const std::string& image) {
    const bool sass = starts_with(image, "sm_") || starts_with(image, "lto_");
    if (!sass && !starts_with(image, "compute_"))
      return {0, 0, true};
    Code code = read_code(image.substr(image.find('_') + 1), sass);
    if (code.number && !code.suffix)
      code.suffix = read_code(source.substr(source.find('_') + 1), false).suffix;
    return code;
  }

  void note_image(const std::string& image) {
    names_lto = names_lto || starts_with(image, "lto_");
    names_sass = names_sass || starts_with(image, "sm_");
  }

  void take_gencode(const std::string& value) {
    const Words parts = split(value, "=,[]\"'\\ ");
    std::string source;
    for (size_t at = 1; at < parts.size(); ++at)
      if (parts[at - 1] == "arch")
        source = parts[at];
    for (size_t at = 0; at < parts.size(); ++at) {
      if (parts[at] == "arch") {
        ++at;
      } else if (parts[at] != "code") {
        note_image(parts[at]);
        generated.push_back(image_code(source, parts[at]));
      }
    }
  }

  // Each take_ function notes something, and says whether it goes.
  bool take_our_option(const std::string& word) {
    if (is_our_option(word))
      (starts_with(word, list_option) ? list : instead) = word;
    return is_our_option(word);
  }

  bool take_word(const std::string& word) {
    if (starts_with(word, "arch=compute_")) { // CMake removes a repeated -gencode
      take_gencode(word);
      return true;
    }
    if (!word.empty() && word[0] != '-')
      inputs.push_back(word);
    return take_our_option(word);
  }

  bool take_option(Role role, const std::string& value) {
    switch (role) {
    case Role::gencode:
      take_gencode(value);
      return true;
    case Role::arch:
      arch = value;
      names_lto = names_lto || starts_with(arch, "lto_");
      return true;
    case Role::code:
      for (const std::string& image : split(value, ",[]\"'\\ ")) {
        note_image(image);
        images.push_back(image);
      }
      return true;
    case Role::lto:
      return true;
    case Role::language:
      language = value;
      return false;
    case Role::other:
      return false;
    case Role::output:
      output = value;
      return depth == Depth::outputs;
    default:
      return depth == Depth::outputs;
    }
  }
};

} // namespace force
} // namespace cuda_arch
