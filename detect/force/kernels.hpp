// Which kernels in some PTX do anything that a program could notice.
#pragma once

#include "codes.hpp"

#include <map>

namespace cuda_arch {
namespace force {

// A mangled name, without what nvcc puts before that of a static kernel in relocatable code.
inline std::string own_name(const std::string& name) {
  const size_t start = name.rfind("__Z");
  const bool prefixed = starts_with(name, "__nv_static_") && start != std::string::npos;
  return prefixed ? name.substr(start + 1) : name;
}

// A mangled name, without the parts that differ between two compiles of one source: nvcc's names
// for a file's own scope, and the namespaces in which CUB and Thrust spell out the architectures.
inline std::string lasting_name(const std::string& mangled) {
  std::string name = own_name(mangled);
  for (const char* start : {"_GLOBAL__N_", "_INTERNAL_", "CUB_", "THRUST_", "_V_"}) {
    for (size_t at = name.find(start); at != std::string::npos; at = name.find(start, at + 1)) {
      const size_t digits = at ? name.find_last_not_of("0123456789", at - 1) + 1 : 0;
      if (at - digits < 2 || at - digits > 3)
        continue;
      name.erase(digits, at - digits + std::stoul(name.substr(digits, at - digits)));
      at = digits;
    }
  }
  return name;
}

class Ptx {
public:
  std::string target; // as in 90a

  explicit Ptx(const std::string& text) {
    const size_t at = text.find("\n.target sm_");
    if (at != std::string::npos)
      target = text.substr(at + 12, text.find_first_of(", \r\n", at + 12) - at - 12);
    Function* current = nullptr; // while it is not yet known to act
    for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = text.find('\n', start);
      end = end == std::string::npos ? text.size() : end;
      if (text[start] != '.' && (!current || current->acts))
        continue;
      std::string line = text.substr(start, end - start);
      line = line.substr(0, line.find("//"));
      if (line.find(".entry ") != std::string::npos || line.find(".func ") != std::string::npos)
        current = begin_function(line);
      else if (current)
        read_line(line, *current);
    }
    spread_through_calls();
  }

  // The mangled names of the kernels that act, or of those that do not.
  Words kernels(bool acting) const {
    Words names;
    for (const auto& each : functions)
      if (each.second.is_kernel && each.second.acts == acting)
        names.push_back(each.first);
    return names;
  }

private:
  struct Function {
    bool is_kernel;
    bool has_body;
    bool acts;
    bool has_branched;
    bool is_calling; // the name follows, perhaps on another line
    Words callees;
  };
  std::map<std::string, Function> functions;

  // As in ".visible .func (.param .b32 result) name(".
  Function* begin_function(const std::string& line) {
    int depth = 0;
    std::string outside;
    for (const char letter : line) {
      depth += (letter == '(') - (letter == ')');
      outside += depth == 0 ? letter : ' ';
    }
    for (const std::string& word : split(outside, " \t\r);")) {
      if (word[0] != '.') {
        functions[word].is_kernel = line.find(".entry ") != std::string::npos;
        return &functions[word];
      }
    }
    return nullptr;
  }

  // Whether an instruction changes what outlasts the kernel, or stops the program.
  static bool acts(const std::string& opcode, const std::string& statement) {
    for (const char* own : {".param", ".local", ".shared", "[%SP"})
      if (statement.find(own) != std::string::npos && !starts_with(opcode, "cp."))
        return false;
    bool found = false;
    for (const char* name : {"st.", "atom.", "red.", "sust.", "sured.", "multimem.", "wmma.store",
                             "cp.async.bulk", "cp.reduce", "tensormap.", "trap", "brkpt"})
      found = found || starts_with(opcode, name);
    return found;
  }

  static void read_line(const std::string& line, Function& function) {
    function.has_body = function.has_body || starts_with(line, "{");
    for (const std::string& statement : split(line, ";{}")) {
      for (const std::string& word : split(statement, " \t\r,")) {
        if (function.is_calling && word[0] != '(') {
          if (word != "__assertfail" || !function.has_branched) // a check of its arguments
            function.callees.push_back(word);
          function.is_calling = false;
          break;
        }
        function.has_branched = function.has_branched || word[0] == '@';
        if (word == "call" || starts_with(word, "call.")) {
          function.is_calling = true;
        } else if (!function.is_calling && word[0] != '@' && !ends_with(word, ":")) {
          function.acts = function.acts || acts(word, statement);
          break;
        }
      }
    }
  }

  // A function acts if one that it calls does, or is not in this file.
  void spread_through_calls() {
    std::map<std::string, Words> callers;
    for (const auto& each : functions)
      for (const std::string& callee : each.second.callees)
        callers[callee].push_back(each.first);
    Words pending;
    for (const auto& each : callers)
      if (functions[each.first].acts || !functions[each.first].has_body)
        pending.push_back(each.first);
    while (!pending.empty()) {
      const std::string callee = pending.back();
      pending.pop_back();
      for (const std::string& caller : callers[callee]) {
        if (!functions[caller].acts)
          pending.push_back(caller);
        functions[caller].acts = true;
      }
    }
  }
};

} // namespace force
} // namespace cuda_arch
