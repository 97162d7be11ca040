//===- Seeded.cpp - Fuzzing that needs no instrumented build --------------===//
//
// Each seed takes short random walks. They depend on that seed and on --seed
// alone, so a run is the same everywhere.
//
//===----------------------------------------------------------------------===//

#include "Target.h"

#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/xxhash.h"

#include <random>

using namespace mlir;
using namespace mlir::kin;
namespace cl = llvm::cl;

namespace {
struct Flags {
  cl::OptionCategory category{"Options"};
  cl::cat in{category};

  cl::opt<std::string> target{cl::Positional, cl::desc("TARGET"), cl::Required,
                              in};
  cl::list<std::string> files{cl::Positional, cl::desc("FILES"), in};
  cl::opt<unsigned> runs{
      "runs",
      cl::desc("Mutations of each seed; with none, files run as they are"), in};
  cl::opt<uint32_t> seed{"seed", cl::desc("Picks the mutations"), in};
  cl::opt<std::string> fault{"fault",
                             cl::desc("Where a failing input is saved"),
                             cl::init("fault.input"), in};
  cl::opt<std::string> corpus{
      "write-corpus", cl::desc("Only save the seeds in this folder"), in};
};

/// Feeds a target, and saves the input that ends the process.
class Feeder {
public:
  Feeder(fuzz::Target &target, const Flags &flags)
      : target(target), flags(flags) {
    llvm::sys::AddSignalHandler(
        [](void *self) { static_cast<Feeder *>(self)->reportFault(); }, this);
  }

  bool feed(StringRef input);
  void walkFrom(const std::string &seed);

  unsigned numAccepted = 0, numRefused = 0;

private:
  void reportFault() const;

  fuzz::Target &target;
  const Flags &flags;
  StringRef current;
};
} // namespace

static void save(const Twine &path, StringRef contents) {
  std::error_code code;
  llvm::raw_fd_ostream os(path.str(), code);
  fuzz::require(!code, "'" + path + "' can be written");
  os << contents;
}

void Feeder::reportFault() const {
  save(flags.fault, current);
  llvm::errs() << "kin-fuzz: the input is in '" << flags.fault << "'\n"
               << target.describe(current) << '\n';
}

bool Feeder::feed(StringRef input) {
  current = input;
  bool isAccepted = target.run(input);
  current = {};
  ++(isAccepted ? numAccepted : numRefused);
  return isAccepted;
}

void Feeder::walkFrom(const std::string &seed) {
  constexpr unsigned kStepsPerWalk = 32;
  std::mt19937 random(llvm::xxh3_64bits(seed) + flags.seed);
  std::string position;
  for (unsigned step = 0; step < flags.runs; ++step) {
    if (step % kStepsPerWalk == 0)
      position = seed;
    if (std::string next = target.mutate(position, random()); feed(next))
      position = next;
  }
}

/// Adds each module of a lit test, less the comments that mutations would hit.
static void addModules(StringRef file, std::vector<std::string> &seeds) {
  for (StringRef module : llvm::split(file, "// -----")) {
    std::string &code = seeds.emplace_back();
    for (StringRef line : llvm::split(module, '\n'))
      if (line = line.trim(); !line.empty() && !line.starts_with("//"))
        code += line.str() + "\n";
  }
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  // A shared LLVM has an option of its own with this name.
  if (cl::Option *taken = cl::getRegisteredOptions().lookup("seed"))
    taken->removeArgument();
  Flags flags;
  cl::HideUnrelatedOptions(flags.category);
  cl::ParseCommandLineOptions(argc, argv, "Feeds Kin mutated inputs\n");
  std::unique_ptr<fuzz::Target> target = fuzz::Target::create(flags.target);
  if (!target)
    return 1;

  std::vector<std::string> seeds = target->getSeeds();
  for (const std::string &path : flags.files) {
    auto file = llvm::MemoryBuffer::getFile(path);
    fuzz::require(static_cast<bool>(file), "'" + path + "' can be read");
    if (StringRef(path).ends_with(".mlir"))
      addModules((*file)->getBuffer(), seeds);
    else
      seeds.push_back((*file)->getBuffer().str());
  }

  Feeder feeder(*target, flags);
  for (const std::string &seed : seeds) {
    if (!flags.corpus.empty()) {
      save(flags.corpus + "/" + Twine(llvm::xxh3_64bits(seed)), seed);
      continue;
    }
    feeder.feed(seed);
    feeder.walkFrom(seed);
  }
  if (flags.corpus.empty())
    llvm::outs() << feeder.numAccepted << " accepted, " << feeder.numRefused
                 << " refused\n";
  return 0;
}
