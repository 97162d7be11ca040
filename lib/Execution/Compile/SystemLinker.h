//===- SystemLinker.h - Links with the system's C compiler ------*- C++ -*-===//

#ifndef KIN_EXECUTION_COMPILE_SYSTEMLINKER_H
#define KIN_EXECUTION_COMPILE_SYSTEMLINKER_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/InterfaceStub/IFSStub.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include <set>

namespace mlir::kin {

/// Whether `triple` has another architecture than this process.
bool isForeign(const llvm::Triple &triple);

inline constexpr StringLiteral kSleefSoname = "libsleef.so.3";

/// The path of SLEEF's shared object: the bundle's, or else the system's.
std::string getSleefPath();

/// One link. It runs a C compiler, since only that knows the system's start-up
/// files and libraries: `KIN_CC`, or else `cc` or a cross compiler. No shell
/// sees the command.
class SystemLinker {
public:
  explicit SystemLinker(
      llvm::Triple triple = llvm::Triple(llvm::sys::getProcessTriple()))
      : triple(std::move(triple)) {}

  /// Adds an object or an archive. The contents must outlive the link.
  void addFile(StringRef path) { inputs.push_back({path.str(), ""}); }
  void addContents(StringRef contents) { inputs.push_back({"", contents}); }
  /// The output depends on `path` only if it uses it, and looks for it beside
  /// itself and then where it is now.
  void addSharedObject(StringRef path);
  /// The same for one that is not on this machine, and defines `functions`.
  void addAbsentObject(StringRef soname, ArrayRef<StringRef> functions);

  /// These return a file in which only `exports` are visible. An error carries
  /// the linker's message.
  llvm::Expected<std::string> linkObject(ArrayRef<std::string> exports) const;
  llvm::Expected<std::string> linkShared(ArrayRef<std::string> exports) const;

private:
  struct Input {
    std::string path;
    StringRef contents;
  };

  /// `script` is the file that `kToolInput` stands for among `linkerFlags`.
  llvm::Expected<std::string> run(ArrayRef<StringRef> compilerFlags,
                                  ArrayRef<StringRef> linkerFlags,
                                  StringRef script) const;

  llvm::Triple triple;
  std::vector<Input> inputs;
  std::vector<std::string> sharedObjects;
  std::vector<llvm::ifs::IFSStub> absentObjects;
};

/// The global symbols of an object, an archive, a shared object or bitcode.
struct GlobalSymbols {
  llvm::Error add(llvm::MemoryBufferRef file);

  llvm::StringSet<> defined;
  /// In the order of the files' symbol tables.
  SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      undefined;
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_COMPILE_SYSTEMLINKER_H
