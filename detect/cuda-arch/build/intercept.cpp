// What runs in the place of each nvcc call. Only the first call of an nvcc reads the tables.
#include <fstream>
#include <iostream>

#include "../force/disk.hpp"
#include "../force/lowered.hpp"
#include "base/system.hpp"
#include "base/terminal.hpp"
#include "build/command.hpp"
#include "build/environment.hpp"
#include "build/hook/protocol.hpp"
#include "build/objections.hpp"
#include "build/preload.hpp"
#include "build/shared.hpp"
#include "build/toolkits.hpp"
#include "child/child.hpp"
#include "env/disk.hpp"
#include "gpu/table.hpp"

namespace cuda_arch {
namespace {

struct Started {
  std::string program; // nvcc or a cache
  Strings words;       // its whole argv
  bool is_launcher;    // nvcc is among the words
};

// As force::read_plan takes it.
std::string plan_text(const std::set<Code>& codes, bool warns) {
  Strings parts;
  for (const Code& code : codes) {
    parts.push_back(code.target() + (code.kind == Kind::ptx ? "-virtual" : "-real"));
    for (const auto& [capability, known] : all_facts())
      if (const Code family{Kind::sass, capability, Variant::family};
          known.family && fits(family, code.capability))
        add_once(parts, code.target() + ":" + family.target());
  }
  if (warns)
    parts.emplace_back("warn");
  return join(parts, "+");
}

CalledNvcc identify(const Started& started, const Request& request, const SharedFolder& shared) {
  std::string name = started.words.front();
  std::string program = started.program;
  if (started.is_launcher) {
    name = *std::find_if(started.words.begin() + 1, started.words.end(),
                         [](const std::string& word) { return file_name(word) == "nvcc"; });
    program = find_program(name);
  }
  // A script, or a cache under nvcc's name, finds the real one through these.
  std::string key = system::file_identity(program);
  for (const char* variable : {"PATH", "CUDA_HOME", "CUDA_PATH", "CCACHE_PATH"})
    key += '\0' + system::variable(variable);
  if (const std::optional<CalledNvcc> known = shared.recall(key))
    return *known;

  CalledNvcc called{ask_nvcc(program, name), "", false};
  if (called.nvcc.version) {
    const Choice choice = choose(request.gpus, called.nvcc, request.warns);
    called.plan = plan_text(choice.codes, request.warns);
    called.is_refused = choice.is_refused();
  }
  shared.remember(key, called);
  return called;
}

std::set<Code> as_codes(const force::Codes& codes) {
  std::set<Code> all;
  for (const force::Code& code : codes) {
    const Kind kind = code.sass ? Kind::sass : Kind::ptx;
    all.insert(Code::parse(kind, code.architecture()).value_or(Code{Kind::sass}));
  }
  return all;
}

bool compiles_device_code(const force::Stripper& command) {
  const auto is_ptx = [](const std::string& input) { return ends_with(input, ".ptx"); };
  return !command.source().empty() ||
         std::any_of(command.inputs.begin(), command.inputs.end(), is_ptx);
}

// A recursive make works in many folders, and a build's programs may lie in any of them.
Strings working_folders(int top) {
  Strings folders;
  int process = getpid();
  while (process > 1 && process != top) {
    const std::string entry = "/proc/" + std::to_string(process);
    std::error_code error;
    if (const fs::path folder = fs::read_symlink(entry + "/cwd", error); !error)
      add_once(folders, folder.string());
    const std::string status = force::read_file(entry + "/stat"); // pid (name) state parent
    const std::vector<Text> fields = words(Text(status).substr(status.rfind(')') + 1));
    process = fields.size() > 1 ? to_number(fields[1]).value_or(0) : 0;
  }
  if (process != top && folders.size() > 1) // an orphan, whose new parents are no part of the build
    folders.resize(1);
  return folders;
}

// The check for emptied kernels may compile a source again, so it must be a file, as nvcc would
// make it too. Without -o, the file's name would change that of the output.
Strings with_stdin_saved(Strings words, const SharedFolder& shared) {
  const auto is_stdin = [](const std::string& before, const std::string& word) {
    return word == "-" && !force::option_named(before).has_value;
  };
  const auto before = std::adjacent_find(words.begin(), words.end(), is_stdin);
  if (before != words.end() && force::has(words, std::string("-o"))) {
    *(before + 1) = shared.path() + "/stdin-" + std::to_string(getpid());
    std::ofstream(*(before + 1)) << std::cin.rdbuf();
  }
  return words;
}

// `nvcc -c a.cu` writes a.o. Knowing that spares a lowered compile a second one.
std::string implied_output(const force::Stripper& command, const Strings& words) {
  const auto makes_object = [](const std::string& word) {
    return is_one_of(word, {"-c", "--compile", "-dc", "--device-c"});
  };
  if (command.inputs.size() != 1 || command.saw(force::Role::writes) ||
      std::none_of(words.begin(), words.end(), makes_object))
    return "";
  return fs::path(command.inputs.front()).stem().string() + ".o";
}

int intercept(const Started& started) {
  const SharedFolder shared = SharedFolder::inherited();
  // Nothing that nvcc starts needs the hook, and a cache must not hand it to its server.
  force::set_variable("LD_PRELOAD", without_hook(system::variable("LD_PRELOAD")));
  force::set_variable(hook::kVariable, "");
  force::set_variable("NVCC_APPEND_FLAGS",
                      replace_all(system::variable("NVCC_APPEND_FLAGS"), kPastSccache, ""));

  force::FilesOnDisk files;
  files.folder = shared.path() + "/";
  const std::optional<Request> request = shared.request();
  if (!request)
    force::become(started.words, started.program);
  const force::Command given{with_stdin_saved(started.words, shared),
                             system::variable("NVCC_PREPEND_FLAGS"),
                             system::variable("NVCC_APPEND_FLAGS")};
  force::Stripper stripper(files, force::Stripper::Depth::architectures);
  const force::Command stripped = stripper.strip(given);
  if (stripper.output.empty())
    stripper.output = implied_output(stripper, given.words);

  NvccCall call;
  call.called = identify(started, *request, shared);
  const bool is_usable = call.called.nvcc.version && !call.called.is_refused;
  const force::Rewritten rewritten =
      is_usable ? rewrite_for(force::read_plan(call.called.plan), given, stripped, stripper, files)
                : left_alone(given);
  force::export_flags(rewritten.command);
  const bool reads_stdin = force::has(given.words, std::string("-"));
  if (stripper.saw(force::Role::no_code) || (stripper.inputs.empty() && !reads_stdin))
    force::become(rewritten.command.words, started.program);

  call.compiles = compiles_device_code(stripper) || (reads_stdin && stripper.language == "cu");
  call.asked = as_codes(stripper.asked());
  call.given = as_codes(rewritten.codes);
  call.output = stripper.output.empty() ? "" : resolved(stripper.output).string();
  call.folders = working_folders(request->process);
  if (!rewritten.lowering.to.empty()) {
    const std::string scratch = files.folder + "compile-" + std::to_string(getpid());
    const force::Caller caller{"cuda-arch",
                               "put this before `cuda-arch build`:\n      CUDA_ARCH_CHECK=warn",
                               started.program};
    force::LoweredCompile compile(given, rewritten, files, scratch, caller);
    const int code = compile.run();
    call.emptied = compile.complained;
    shared.add(call);
    return code;
  }
  shared.add(call);
  if (!call.called.is_refused)
    force::become(rewritten.command.words, started.program);
  for (const Objection& objection :
       choose(request->gpus, call.called.nvcc, request->warns).objections)
    if (objection.is_error)
      print_error(headline(objection, call.called.nvcc));
  return 1;
}

} // namespace

std::optional<int> run_in_place_of_nvcc(const Strings& arguments) {
  if (arguments.size() < 3 || !is_one_of(arguments[0], {hook::kAsNvcc, hook::kAsCache}))
    return std::nullopt;
  return intercept(
      {arguments[1], {arguments.begin() + 2, arguments.end()}, arguments[0] == hook::kAsCache});
}

} // namespace cuda_arch
