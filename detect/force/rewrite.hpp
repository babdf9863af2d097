// Rewriting an nvcc command for the plan that it carries. It is pure: files come and go through its
// caller.
#pragma once

#include "stripper.hpp"

namespace cuda_arch {
namespace force {

// What the check for emptied kernels needs to know of a compile that was forced below all that it
// asked for.
struct Lowering {
  Codes to;           // one for each such architecture; with none, the command is not lowered
  Code from;          // the lowest that was asked for
  std::string source; // the first one
  std::string output; // "" unless it is all that the command leaves, and can be removed again
  bool may_keep;      // whether the compile's own PTX may be kept and read
  bool warns;         // whether an emptied kernel is only a warning
};

struct Rewritten {
  Command command;
  Codes codes; // that it gets
  Lowering lowering;
};

// Not -gencode, which ccache takes for a debug flag; it then never hits across build folders.
inline std::string gencode(const Code& code, const char* kind) {
  const std::string name = code.architecture();
  return "--generate-code=arch=compute_" + name + ",code=" + kind + name;
}

// The first input that is a cubin, or "".
inline std::string cubin_input(const Stripper& command) {
  for (const std::string& input : command.inputs)
    if (ends_with(input, ".cubin"))
      return input;
  return "";
}

// Whether a command only wraps a cubin in a fatbin, and so must name that cubin's architecture.
inline bool wraps_cubin(const Stripper& command) {
  return command.saw(Role::compile) && !command.saw(Role::link) && !cubin_input(command).empty();
}

// The capability in a cubin's ELF header, or 0. It moved up a byte with version 8 of the ABI.
inline int cubin_number(const std::string& bytes) {
  return bytes.size() < 64 ? 0 : static_cast<unsigned char>(bytes[bytes[8] < 8 ? 48 : 49]);
}

inline Output output_of(const Stripper& command) {
  if (command.saw(Role::ptx) || command.saw(Role::ltoir) || command.saw(Role::tile_ptx))
    return Output::ptx;
  if (command.saw(Role::cubin) || command.saw(Role::tile_cubin) || wraps_cubin(command))
    return Output::cubin;
  return Output::fatbin;
}

// The codes that a command gets. There are none if it is to be left alone.
inline Codes codes_for(const Stripper& command, const Plan& plan, Files& files) {
  const Codes asked = command.asked();
  Codes codes = forced_codes(asked, plan);
  if (codes.empty())
    return codes;
  if (output_of(command) != Output::fatbin) {
    const Code only = single_code(codes, asked, output_of(command));
    const int made = wraps_cubin(command) ? cubin_number(files.read(cubin_input(command))) : 0;
    return made && made != only.number ? Codes() : Codes(1, only); // no forced command made it
  }
  // -arch=sm_90a embeds plain PTX too, by which newer GPUs load the code.
  const Code shorthand = command.shorthand();
  if (shorthand.suffix && has(codes, shorthand))
    add(codes, Code{shorthand.number, 0, false});
  return codes;
}

// The flags for some codes, in the form that the rest of the command needs.
inline Words flags_for(const Codes& codes, const Stripper& command) {
  if (command.saw(Role::ltoir) && !codes.empty())
    return {gencode(codes[0], "lto_")};
  bool one = !codes.empty();
  for (const Code& code : codes)
    one = one && code.architecture() == codes[0].architecture();
  const bool links =
      command.saw(Role::link) || !(command.saw(Role::compile) || command.saw(Role::separable));
  const bool links_lto = links && command.saw(Role::lto);
  if (links_lto && one) // the only form that serves a command which both compiles and links
    return {"-dlto", "-arch=sm_" + codes[0].architecture()};

  // Only a link takes -dlto beside -gencode. A compile names the lto_ code instead.
  const bool makes_lto = !links_lto && (command.names_lto || command.saw(Role::lto));
  Words flags;
  if (links_lto)
    flags.emplace_back(command.source().empty() ? "-dlto" : "-rdc=true"); // which -dlto implies
  for (const Code& code : codes) {
    if (makes_lto)
      add(flags, gencode(code, "lto_"));
    if (links_lto || (code.sass && (!makes_lto || command.names_sass)))
      add(flags, gencode(code, "sm_"));
    else if (!code.sass)
      add(flags, gencode(code, "compute_"));
  }
  return flags;
}

inline Lowering lowering_of(const Stripper& command, const Plan& plan, const Codes& codes) {
  Codes asked = command.asked();
  if (!command.instead.empty())
    asked = projects_codes(asked, plan, read_codes(value_of(command.instead)));
  Lowering lowering{};
  lowering.from = lowest_code(asked);
  lowering.source = command.source();
  lowering.output = command.saw(Role::run) ? "" : command.output;
  // Debug code stores even its local variables, and so never looks idle.
  lowering.may_keep = !command.saw(Role::keep) && !command.saw(Role::debug);
  lowering.warns = plan.warns;
  for (const Role role : {Role::no_code, Role::tile_ptx, Role::tile_cubin, Role::tile_fatbin})
    if (command.saw(role))
      return lowering;
  for (const Code& code : codes)
    if (code.number < lowering.from.number && !lowering.source.empty())
      add(lowering.to, Code{code.number, code.suffix, false});
  return lowering;
}

inline Rewritten left_alone(const Command& given) {
  Rewritten result{{{}, given.prepended, given.appended}, {}, {}};
  for (const std::string& word : given.words)
    if (!is_our_option(word))
      result.command.words.push_back(word);
  return result;
}

// `stripped` is what the stripper made of the given command.
inline Rewritten rewrite_for(const Plan& plan, const Command& given, const Command& stripped,
                             const Stripper& stripper, Files& files) {
  Rewritten result{stripped, codes_for(stripper, plan, files), {}};
  if (result.codes.empty() && !plan.codes.empty())
    return left_alone(given);
  for (const std::string& flag : flags_for(result.codes, stripper))
    result.command.words.push_back(flag);
  result.lowering = lowering_of(stripper, plan, result.codes);
  return result;
}

// A command without list_option, such as a C++ compile, is left alone.
inline Rewritten rewrite(const Command& given, Files& files) {
  Stripper stripper(files, Stripper::Depth::architectures);
  const Command stripped = stripper.strip(given);
  if (stripper.list.empty())
    return left_alone(given);
  return rewrite_for(read_plan(value_of(stripper.list)), given, stripped, stripper, files);
}

// A command that compiles the same sources in the same way, but only to optimised PTX in a folder.
inline Command ptx_command(const Command& given, const Code& code, const std::string& folder,
                           Files& files) {
  Stripper stripper(files, Stripper::Depth::outputs);
  Command command = stripper.strip(given);
  if (stripper.saw(Role::separable) || stripper.saw(Role::lto) || stripper.names_lto)
    command.words.emplace_back("-rdc=true");
  command.words.insert(command.words.end(),
                       {"-w", "-ptx", "-odir", folder, gencode(code, "compute_")});
  return command;
}

} // namespace force
} // namespace cuda_arch
