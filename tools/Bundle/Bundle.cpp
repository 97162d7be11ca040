//===- Bundle.cpp - The programs of a self-contained wheel ----------------===//
//
// LLVM is most of a wheel, so the wheel has it once, in Kin's library. Each
// program is a copy of one stub that calls `kinBundleMain`, and its name says
// which program it is.
//
//===----------------------------------------------------------------------===//

#include "../Common/Tools.h"
#include "GenerateSPIRV.h"
#include "lld/Common/Driver.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/Path.h"

LLD_HAS_DRIVER(elf)

using namespace llvm;

/// LLD's link-time optimizer asks for Polly, whose archive is packaged apart.
// NOLINTNEXTLINE(misc-use-internal-linkage)
PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](PassBuilder &) {}};
}

static int fail(StringRef program, const Twine &message) {
  errs() << program << ": error: " << message << '\n';
  return 1;
}

static int runLinker(int argc, char **argv) {
  return lld::lldMain(ArrayRef<const char *>(argv, argc), outs(), errs(),
                      {{lld::Gnu, &lld::elf::link}})
      .retCode;
}

static int runGenerator(int argc, char **argv) {
  SmallVector<StringRef> words(argv + 1, argv + argc);
  if (words.size() != 5 || words[0] != "-O0" || words[1] != "-filetype=obj" ||
      words[3] != "-o")
    return fail("llc", "Kin's copy takes only -O0 -filetype=obj FILE -o FILE");
  if (Error error = mlir::kin::generateSPIRV(words[2], words[4]))
    return fail("llc", toString(std::move(error)));
  return 0;
}

static bool loadsPlugin(StringRef argument) {
  StringRef flag = argument.split('=').first;
  return flag.starts_with("-") &&
         is_contained({"load-dialect-plugin", "load-pass-plugin"},
                      flag.ltrim('-'));
}

extern "C" int kinBundleMain(int argc, char **argv) {
  StringRef name = sys::path::filename(argv[0]);
  auto *run = StringSwitch<int (*)(int, char **)>(name)
                  .Case("kin-compile", kinCompileMain)
                  .Case("kin-opt", kinOptMain)
                  .Case("kin-run", kinRunMain)
                  .Case("ld.lld", runLinker)
                  .Case("llc", runGenerator)
                  .Default(nullptr);
  if (!run)
    return fail(name, "Kin has no program of this name");
  if (any_of(ArrayRef(argv, argc), loadsPlugin))
    return fail(name, "a plugin needs MLIR's shared library, which the wheel "
                      "does not use; build Kin's tools from source");
  return run(argc, argv);
}
