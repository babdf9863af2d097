// The command line of cuda-arch (docs/tool.md).
#include <CLI/CLI.hpp>

#include "base/system.hpp"
#include "base/terminal.hpp"
#include "build/command.hpp"
#include "check/command.hpp"
#include "child/child.hpp"
#include "coverage/command.hpp"
#include "detect/command.hpp"
#include "env/command.hpp"
#include "gpu/detect.hpp"
#include "module/command.hpp"
#include "run/command.hpp"
#include "verify/verify.hpp"

namespace {

constexpr const char* kExamples = R"help(Examples:
  cuda-arch detect                              this machine, and the toolkits that suit it
  cuda-arch env                                 which package of this environment will not run here?
  cuda-arch build -- make                       build any project for exactly this GPU
  cuda-arch inspect libfoo.so                   the device code in a file
  cuda-arch check ./app                         will it run here?
  cuda-arch run -- python train.py              which kernel did not run, and whose is it?
  cuda-arch check foo.whl --gpu T4 --gpu 9.0 --driver 12.4
  cuda-arch check ./app --machine report.txt    against pasted nvidia-smi output
  cuda-arch coverage foo.whl                    which GPUs does it run on, and at what size?
  cuda-arch check foo.whl --gpu Ampere --require-code --exclude '*hopper*'
  cmake -B build -DCMAKE_PROJECT_TOP_LEVEL_INCLUDES="$(cuda-arch module)"

check and env exit 0 if the code loads, 1 if it does not, and 2 if they cannot tell.)help";

// An option that may be repeated, with one value each time.
void add_list(CLI::App* command, const char* option, const char* type, cuda_arch::Strings& values,
              const std::string& help) {
  command->add_option(option, values, help)->allow_extra_args(false)->type_name(type);
}

// Takes the user's own command off the end, so that none of its words is read as ours.
cuda_arch::Strings take_command(cuda_arch::Strings& arguments) {
  if (arguments.empty() || !cuda_arch::is_one_of(arguments[0], {"build", "run"}))
    return {};
  const auto dashes = std::find(arguments.begin(), arguments.end(), "--");
  const cuda_arch::Strings command(dashes + (dashes != arguments.end()), arguments.end());
  arguments.erase(dashes, arguments.end());
  const auto asks_for_help = [](const std::string& word) {
    return word == "-h" || word == "--help";
  };
  if (command.empty() && std::none_of(arguments.begin(), arguments.end(), asks_for_help))
    throw cuda_arch::Error("give the command after two dashes: cuda-arch " + arguments[0] +
                           " -- COMMAND");
  return command;
}

int run(cuda_arch::Strings arguments) {
  cuda_arch::Options options;
  options.command = take_command(arguments);
  CLI::App app("Tells whether CUDA binaries will load on a GPU, and if not, what to do.",
               "cuda-arch");
  app.set_version_flag("--version", "cuda-arch " CUDA_ARCH_VERSION);
  app.footer(kExamples);
  app.require_subcommand(0, 1);
  CLI::App* detect =
      app.add_subcommand("detect", "Show GPUs, driver, and the toolkits that suit them");
  CLI::App* inspect = app.add_subcommand("inspect", "List the device code in files");
  CLI::App* check = app.add_subcommand("check", "Judge files, and their libraries, against GPUs");
  CLI::App* env = app.add_subcommand("env", "Judge the packages of a virtual or conda environment");
  CLI::App* coverage =
      app.add_subcommand("coverage", "Show the GPUs that files run on, and each one's bytes");
  CLI::App* build =
      app.add_subcommand("build", "Run -- COMMAND so that each nvcc builds for your GPU");
  build->footer(
      "Examples:\n  cuda-arch build -- make\n  cuda-arch build --gpu A100 -- pip install .");
  CLI::App* module = app.add_subcommand("module", "Print the path of the CMake module");

  for (CLI::App* command : {inspect, check, coverage})
    command
        ->add_option("path", options.paths,
                     "Programs, libraries, objects, archives, wheels or folders")
        ->required()
        ->type_name("PATH");
  env->add_option_function<std::string>(
         "prefix", [&](const std::string& text) { options.prefix = text; },
         "The environment's folder; default: the active one")
      ->type_name("PREFIX");
  for (CLI::App* command : {check, env, coverage, build}) {
    add_list(command, "--gpu", "GPU", options.gpus,
             std::string("8.6, sm_86, a product or a generation; ") +
                 (command == coverage ? "fail unless it is covered" : "default: this machine's"));
    command
        ->add_option_function<std::string>(
            "--driver", [&](const std::string& text) { options.driver = text; },
            "The oldest driver, as 12.4 or 550.54.14")
        ->type_name("VERSION");
  }
  for (CLI::App* command : {detect, check, env, build})
    add_list(command, "--machine", "FILE", options.machines,
             "A machine file, or nvidia-smi or deviceQuery output; - is stdin");
  add_list(detect, "--gpu", "GPU", options.gpus, "What an ambiguous name in --machine means");
  detect->get_option("--gpu")->needs("--machine");
  for (CLI::App* command : {check, coverage}) {
    add_list(command, "--exclude", "GLOB", options.excludes,
             "Leave out the files and folders that match, as in '*hopper*'");
    command->add_flag("--require-code", options.require_code,
                      "Fail if a PATH holds no device code");
    command->add_flag("--strict", options.strict, "Fail if any part of a named file does not load");
  }
  for (CLI::App* command : {check, env, coverage})
    command->add_flag("--allow-partial", options.allow_partial,
                      "Pass a file of which any part loads");
  for (CLI::App* command : {detect, inspect, check, env, coverage})
    command->add_flag("--json", options.json, "Print JSON");
  CLI::App* watched =
      app.add_subcommand("run", "Run -- COMMAND, and name each kernel that did not run");
  watched->add_flag("--stop", options.stop, "End a process at its first such fault");
  watched
      ->add_option_function<std::string>(
          "--json", [&](const std::string& text) { options.report_file = text; },
          "Write a report there; - is stdout")
      ->type_name("FILE");
  watched->footer("The command goes after two dashes:\n  cuda-arch run -- ./app\n  cuda-arch run "
                  "--stop -- python train.py");
  std::string plan;
  CLI::App* verify = app.add_subcommand("verify", "For the module's cuda_arch_verify")->group("");
  verify->add_option("plan", plan)->required();

  try {
    app.parse(cuda_arch::Strings(arguments.rbegin(), arguments.rend())); // it reads from the back
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw cuda_arch::Error(std::string(error.what()) + " (see cuda-arch --help)");
  }
  if (*detect)
    return run_detect(options);
  if (*inspect)
    return run_inspect(options);
  if (*check)
    return run_check(options);
  if (*env)
    return run_env(options);
  if (*coverage)
    return run_coverage(options);
  if (*build)
    return run_build(options);
  if (*module)
    return cuda_arch::run_module(CUDA_ARCH_VERSION);
  if (*watched)
    return end_as(run_watched(options));
  if (*verify)
    return cuda_arch::run_verify(plan);
  std::fputs(app.help().c_str(), stderr);
  return 2;
}

} // namespace

int main(int argc, char** argv) {
  try {
    const cuda_arch::Strings arguments = cuda_arch::system::start(argc, argv);
    if (const std::optional<int> code = cuda_arch::run_in_place_of_nvcc(arguments))
      return *code;
    cuda_arch::detect_if_child(arguments);
    const int code = run(arguments);
    if (std::fflush(stdout) != 0 || std::ferror(stdout))
      throw cuda_arch::Error("cannot write to standard output");
    return code;
  } catch (const cuda_arch::CannotStart& error) {
    cuda_arch::print_error(error.what());
    return 127;
  } catch (const std::exception& error) {
    cuda_arch::print_error(error.what());
    return 2;
  }
}
