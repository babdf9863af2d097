// Running a lowered compile. A kernel whose body is behind `#if __CUDA_ARCH__ >= 900` compiles for
// an older GPU too, and then does nothing without any error; such a compile must fail.
#pragma once

#include "kernels.hpp"
#include "rewrite.hpp"
#include "system.hpp"

namespace cuda_arch {
namespace force {

inline void export_flags(const Command& command) {
  set_variable("NVCC_PREPEND_FLAGS", command.prepended);
  set_variable("NVCC_APPEND_FLAGS", command.appended);
}

// What differs between the wrapper and `cuda-arch build`.
struct Caller {
  const char* name;        // begins a message
  const char* way_to_warn; // ends one
  std::string program;     // to run, if the command's first word does not name it
};

class LoweredCompile {
public:
  bool complained = false; // of an emptied kernel

  // `scratch` is a folder that this may make and remove.
  LoweredCompile(const Command& original, const Rewritten& rewritten, Files& named_files,
                 const std::string& scratch, const Caller& called_by)
      : given(original), forced(rewritten.command), lowering(rewritten.lowering),
        files(named_files), folder(scratch), caller(called_by) {}

  // Returns the exit code.
  int run() {
    remove_folder(folder); // of a compile that was killed
    make_folder(folder);
    const int code = lowering.output.empty() ? check_then_compile() : compile_then_check();
    remove_folder(folder);
    return code;
  }

private:
  const Command& given;
  const Command& forced;
  const Lowering& lowering;
  Files& files;
  const std::string& folder;
  const Caller& caller;

  int run_command(const Command& command, Streams streams) const {
    export_flags(command);
    return run_program(command.words, streams, caller.program);
  }

  // The compile makes PTX on its way, so keeping that spares a second one. The flag goes into the
  // environment, which compiler caches do not hash, and into a file, where quotes are understood.
  int compile_then_check() {
    Command keeping = forced;
    const bool may_keep =
        lowering.may_keep && folder.find(',') == std::string::npos; // fatbinary fails
    if (may_keep && write_file(folder + "/keep", "--keep --keep-dir \"" + folder + "\""))
      keeping.appended += " -optf \"" + folder + "/keep\"";
    const int code = run_command(keeping, Streams::shown);
    if (code != 0 || passes(take_ptx()))
      return code;
    remove_file(lowering.output);
    return 1;
  }

  int check_then_compile() {
    const std::vector<Ptx> lowest = make_ptx(lowering.to[0], {});
    if (!lowest.empty() && !passes(lowest)) // with none, the compile will say what is wrong
      return 1;
    return run_command(forced, Streams::shown);
  }

  // Reads the PTX in the folder, and removes it.
  std::vector<Ptx> take_ptx() {
    std::vector<Ptx> found;
    for (const std::string& path : files_in(folder)) {
      if (ends_with(path, ".ptx")) {
        found.emplace_back(files.read(path));
        remove_file(path);
      }
    }
    return found;
  }

  // The PTX of each source, or none if that does not compile.
  std::vector<Ptx> make_ptx(const Code& code, const Words& more) {
    Command command = ptx_command(given, code, folder, files);
    command.words.insert(command.words.end(), more.begin(), more.end());
    const bool made = run_command(command, Streams::hidden) == 0;
    const std::vector<Ptx> found = take_ptx();
    return made ? found : std::vector<Ptx>();
  }

  // The PTX for what was asked. A toolkit that is too old for it can still follow its #if.
  std::vector<Ptx> asked_ptx() {
    const std::vector<Ptx> found = make_ptx(lowering.from, {});
    const std::string macro = "-D__CUDA_ARCH__=" + std::to_string(lowering.from.number * 10);
    return found.empty() ? make_ptx(lowering.to[0], {"-U__CUDA_ARCH__", macro}) : found;
  }

  // Looks for emptied kernels, given what PTX is at hand, and says whether to go on.
  bool passes(const std::vector<Ptx>& kept) {
    std::vector<Ptx> asked;
    for (const Code& code : lowering.to) {
      std::vector<Ptx> own;
      for (const Ptx& ptx : kept)
        if (ptx.target == code.architecture())
          own.push_back(ptx);
      if (own.empty()) // a cache had the object, or nvcc made no PTX on its way
        own = make_ptx(code, {});
      const Words idle = idle_kernels(own);
      if (!idle.empty() && asked.empty())
        asked = asked_ptx();
      if (own.empty() || (!idle.empty() && asked.empty()))
        return complain(code, {});
      const Words emptied = acting_among(idle, asked);
      if (!emptied.empty())
        return complain(code, emptied);
    }
    return true;
  }

  // Each source that uses CUB has its EmptyKernel, which is not worth a second compile.
  static Words idle_kernels(const std::vector<Ptx>& all) {
    Words names;
    for (const Ptx& ptx : all)
      for (const std::string& name : ptx.kernels(false))
        if (name.find("3cub") == std::string::npos ||
            name.find("11EmptyKernel") == std::string::npos)
          names.push_back(name);
    return names;
  }

  static Words acting_among(const Words& names, const std::vector<Ptx>& all) {
    std::map<std::string, bool> acts;
    for (const Ptx& ptx : all)
      for (const std::string& name : ptx.kernels(true))
        acts[lasting_name(name)] = true;
    Words acting;
    for (const std::string& name : names)
      if (acts[lasting_name(name)])
        acting.push_back(name);
    return acting;
  }

  // Without kernels, it says that there was nothing to compare. Returns whether to go on.
  bool complain(const Code& code, const Words& kernels) {
    complained = true;
    const std::string from = lowering.from.architecture();
    std::string text = caller.name + std::string(" [not-covered]: ");
    text += lowering.warns ? "Warning: " : "";
    if (kernels.empty())
      text += "A kernel may do nothing when it is built for " + code.architecture() + ".\n" +
              "  Cause    its PTX could not be made, to compare with that for " + from + "\n";
    else
      text += "A kernel has a body for " + from + ", but does nothing when it is built for " +
              code.architecture() + ".\n";
    for (size_t at = 0; at < kernels.size() && at < 3; ++at)
      text += "  Kernel   " + demangled(own_name(kernels[at])).substr(0, 200) + "\n";
    if (kernels.size() > 3)
      text += "           and " + std::to_string(kernels.size() - 3) + " more\n";
    text += "  Source   " + lowering.source + "\n";
    if (!lowering.warns)
      text += "  To fix, do one of these:\n"
              "  - turn off the part of the project that needs " +
              from +
              "\n"
              "  - if the program never launches this kernel on your GPU, " +
              caller.way_to_warn + "\n";
    fputs(text.c_str(), stderr);
    return lowering.warns;
  }
};

} // namespace force
} // namespace cuda_arch
