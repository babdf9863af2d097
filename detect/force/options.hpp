// What the rewriter knows of nvcc's options.
#pragma once

#include <cstring>
#include <string>

namespace cuda_arch {
namespace force {

enum class Role {
  none,      // a flag of no interest, or a file
  other,     // of interest only because its value could be taken for a flag or a source
  arch,      //
  code,      //
  gencode,   //
  file,      // options files
  language,  //
  lto,       //
  link,      // a device link, whatever it writes
  compile,   // makes a fatbin, and does not link
  separable, // the same, as relocatable code
  ptx,       // makes PTX or its like, for one architecture
  ltoir,     // makes intermediate code for one architecture
  cubin,     // makes SASS for one architecture
  tile_ptx,  // like ptx, cubin and compile, but for Tile kernels alone
  tile_cubin,
  tile_fatbin,
  no_code, // makes no device code
  debug,   // keeps what would be optimised away
  run,     // starts the program
  output,  //
  keep,    // keeps intermediate files, or says where they go
  writes   // writes some other file, or says where
};

struct Option {
  const char* names; // each between spaces
  bool has_value;
  Role role;
};

inline Option option_named(const std::string& name) {
  static const Option options[] = {
      // NOLINT(*-avoid-c-arrays)
      {" -arch --gpu-architecture ", true, Role::arch},
      {" -code --gpu-code ", true, Role::code},
      {" -gencode --generate-code ", true, Role::gencode},
      {" -optf --options-file ", true, Role::file},
      {" -x --x ", true, Role::language},
      {" -dlto --dlink-time-opt -lto --lto ", false, Role::lto},
      {" -dlink --device-link ", false, Role::link},
      {" -c --compile -dw --device-w -fatbin --fatbin -lib --lib -cuda --cuda ", false,
       Role::compile},
      {" -dc --device-c ", false, Role::separable},
      {" -ptx --ptx -optix-ir --optix-ir ", false, Role::ptx},
      {" -ltoir --ltoir ", false, Role::ltoir},
      {" -cubin --cubin ", false, Role::cubin},
      {" -tilebc --tilebc ", false, Role::tile_ptx},
      {" -tilecubin --tilecubin ", false, Role::tile_cubin},
      {" -tilefatbin --tilefatbin -tile-only --tile-only ", false, Role::tile_fatbin},
      {" -E --preprocess -M --generate-dependencies -MM --generate-nonsystem-dependencies -dryrun"
       " --dryrun -clean --clean-targets -fdevice-syntax-only --fdevice-syntax-only -V --version"
       " -h --help -code-ls --list-gpu-code -arch-ls --list-gpu-arch ",
       false, Role::no_code},
      {" -G --device-debug ", false, Role::debug},
      {" -run --run ", false, Role::run},
      {" -o --output-file ", true, Role::output},
      {" -keep --keep -save-temps --save-temps -objtemp --objdir-as-tempdir ", false, Role::keep},
      {" -keep-dir --keep-dir ", true, Role::keep},
      {" -MD --generate-dependencies-with-compile -MP --generate-dependency-targets -MMD"
       " --generate-nonsystem-dependencies-with-compile ",
       false, Role::writes},
      {" -MF --dependency-output -MT --dependency-target-name -odir --output-directory -time --time"
       " -fdevice-time-trace --fdevice-time-trace ",
       true, Role::writes},
      {" -Xcompiler --compiler-options -Xlinker --linker-options -Xarchive --archive-options"
       " -Xptxas --ptxas-options -Xnvlink --nvlink-options -Xnvprune --nvprune-options -Xtileiras"
       " --tileiras-options -Xfatbin --fatbin-options -Xcudafe -Xcicc -run-args --run-args -D"
       " --define-macro -U --undefine-macro -I --include-path -isystem --system-include -include"
       " --pre-include -L --library-path -l --library -ccbin --compiler-bindir ",
       true, Role::other}};
  if (name.compare(0, 1, "-") == 0 && name.find(' ') == std::string::npos)
    for (const Option& option : options)
      if (strstr(option.names, (" " + name + " ").c_str()))
        return option;
  return {"", false, Role::none};
}

} // namespace force
} // namespace cuda_arch
