//===- OutputFiles.cpp - Files written whole or not at all ----------------===//

#include "Support/OutputFiles.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

#include <unistd.h>

using namespace mlir;
using namespace mlir::kin;
using llvm::Error;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// It belongs to the process, as signals do.
static bool shouldDiscardOnSignals = false;

void OutputFiles::discardOnSignals() { shouldDiscardOnSignals = true; }

static Error cannotWrite(StringRef name, std::error_code code) {
  return llvm::createStringError(code, "cannot write '" + name +
                                           "': " + code.message());
}

/// The real path of a file that need not exist, in a folder that must.
static llvm::ErrorOr<std::string> resolve(StringRef name) {
  SmallString<128> real;
  if (!fs::real_path(name, real))
    return std::string(real);
  if (name.empty())
    return std::make_error_code(std::errc::no_such_file_or_directory);
  StringRef folder =
      path::has_parent_path(name) ? path::parent_path(name) : ".";
  if (std::error_code code = fs::real_path(folder, real))
    return code;
  path::append(real, path::filename(name));
  return std::string(real);
}

/// An unused name in the folder of `destination`. Upstream's temporary files
/// would take a `%` in that folder's name for a wildcard.
static std::string pickSibling(StringRef destination) {
  SmallString<32> name;
  fs::createUniquePath(".kin-%%%%%%%%%%%%", name, /*MakeAbsolute=*/false);
  SmallString<128> sibling = path::parent_path(destination);
  path::append(sibling, name);
  return std::string(sibling);
}

/// Removes a file of ours. A failure leaves litter, and nothing worse.
static void discard(StringRef name) {
  if (name.empty())
    return;
  std::ignore = fs::remove(name);
  if (shouldDiscardOnSignals)
    llvm::sys::DontRemoveFileOnSignal(name);
}

OutputFiles::~OutputFiles() {
  for (File &file : files) {
    // Closing can fail too, which a stream's destructor would make fatal.
    if (!file.isClosed)
      file.stream->close();
    file.stream->clear_error();
    discard(file.temporary);
    discard(file.backup);
  }
}

llvm::Expected<llvm::raw_fd_ostream *> OutputFiles::open(StringRef name) {
  File file;
  file.path = name;
  fs::file_status status;
  bool exists = !fs::status(name, status);
  int descriptor = -1;
  if (name == "-") {
    descriptor = dup(STDOUT_FILENO);
    if (descriptor < 0)
      return cannotWrite(name, llvm::errnoAsErrorCode());
  } else if (exists && !fs::is_regular_file(status)) {
    if (std::error_code code =
            fs::openFileForWrite(name, descriptor, fs::CD_OpenExisting))
      return cannotWrite(name, code);
  } else {
    llvm::ErrorOr<std::string> destination = resolve(name);
    if (!destination)
      return cannotWrite(name, destination.getError());
    for (const File &other : files)
      if (other.destination == *destination)
        return llvm::createStringError("the outputs '" + other.path +
                                       "' and '" + name +
                                       "' are the same file");
    file.destination = *destination;
    file.temporary = pickSibling(file.destination);
    unsigned mode = exists ? status.permissions() : 0666;
    if (std::error_code code = fs::openFileForWrite(
            file.temporary, descriptor, fs::CD_CreateNew, fs::OF_None, mode))
      return cannotWrite(name, code);
    if (shouldDiscardOnSignals)
      llvm::sys::RemoveFileOnSignal(file.temporary);
  }
  file.stream =
      std::make_unique<llvm::raw_fd_ostream>(descriptor, /*shouldClose=*/true);
  return files.emplace_back(std::move(file)).stream.get();
}

std::error_code OutputFiles::File::install() {
  if (temporary.empty())
    return {};
  if (fs::is_regular_file(destination)) {
    backup = pickSibling(destination);
    // Some file systems have no hard links.
    if (fs::create_hard_link(destination, backup))
      if (std::error_code code = fs::copy_file(destination, backup))
        return code;
  }
  return fs::rename(temporary, destination);
}

void OutputFiles::File::uninstall() {
  if (temporary.empty())
    return;
  if (backup.empty())
    discard(destination);
  else if (fs::rename(backup, destination))
    backup.clear(); // It is the only copy now, so it must stay.
}

Error OutputFiles::commit() {
  for (File &file : files) {
    file.stream->close();
    file.isClosed = true;
    if (std::error_code code = file.stream->error())
      return cannotWrite(file.path, code);
  }
  for (auto [index, file] : llvm::enumerate(files)) {
    if (std::error_code code = file.install()) {
      for (File &installed : MutableArrayRef(files).take_front(index))
        installed.uninstall();
      return cannotWrite(file.path, code);
    }
  }
  return Error::success();
}

Error kin::writeOutputFile(StringRef path,
                           function_ref<void(raw_ostream &)> print) {
  OutputFiles files;
  llvm::Expected<llvm::raw_fd_ostream *> stream = files.open(path);
  if (!stream)
    return stream.takeError();
  print(**stream);
  return files.commit();
}
