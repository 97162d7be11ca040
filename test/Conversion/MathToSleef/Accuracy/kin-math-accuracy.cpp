//===- kin-math-accuracy.cpp - Measures the host's math functions ---------===//
//
// Runs each function on each CPU node that this machine has, and prints a
// Markdown table of the worst errors against MPFR. It fails if an error is over
// its bound, or a vector lane and a scalar differ. With --time, it prints the
// cost of each function beside the C library's instead.
//
//===----------------------------------------------------------------------===//

#include "Kernels.h"
#include "Samples.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MathExtras.h"

#include <chrono>
#include <cmath>
#include <random>

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::test;
namespace cl = llvm::cl;

static cl::list<std::string> names(cl::Positional, cl::desc("[functions]"));
static cl::opt<unsigned> sampleCount("samples", cl::init(20000),
                                     cl::desc("Arguments for each function"));
static cl::opt<unsigned> seed("seed", cl::init(1),
                              cl::desc("Seed of the random arguments"));
static cl::opt<bool> timing("time", cl::desc("Print nanoseconds per element"));

constexpr double kFastBound = 4;

/// Which NaN arithmetic gives depends on the order of operands, which is LLVM's
/// choice.
template <typename T>
static bool isSame(T a, T b) {
  return std::isnan(a) ? std::isnan(b)
                       : a == b && std::signbit(a) == std::signbit(b);
}

/// Raises `worst` to the largest error of one variant on one node. Reports a
/// broken promise and returns false.
template <typename T>
static bool check(const Function &function, const Samples<T> &samples,
                  const Kernels &kernels, bool fast, double &worst) {
  size_t count = samples.x.size();
  std::vector<T> scalars(count), lanes(count);
  for (bool vector : {false, true})
    kernels.get<T>(function, fast, vector)(samples.x.data(), samples.y.data(),
                                           (vector ? lanes : scalars).data(),
                                           count);
  auto report = [&](size_t i) -> raw_ostream & {
    return llvm::errs() << "error: " << kernels.getHardware() << " f"
                        << sizeof(T) * 8 << (fast ? " fast " : " ")
                        << function.name
                        << llvm::format("(%a, %a) = %a", samples.x[i],
                                        samples.y[i], scalars[i]);
  };

  double largest = 0;
  size_t largestAt = 0;
  for (size_t i = 0; i < count; ++i) {
    if (!isSame(scalars[i], lanes[i])) {
      report(i) << llvm::format(", but %a in a vector\n", lanes[i]);
      return false;
    }
    if (double error = samples.getError(i, scalars[i]); error > largest) {
      largest = error;
      largestAt = i;
    }
  }
  worst = std::max(worst, largest);
  if (largest <= (fast ? kFastBound : function.bound))
    return true;
  report(largestAt) << llvm::format(" is off by %.4g ULP\n", largest);
  return false;
}

template <typename T>
static bool printErrors(const Function &function, ArrayRef<Kernels> nodes) {
  size_t count = std::max<size_t>(sampleCount, Samples<T>::kLeastCount);
  Samples<T> samples(function, llvm::alignTo(count, Kernels::kBlock), seed);
  bool passed = true;
  for (bool fast : {false, true}) {
    double worst = 0;
    for (const Kernels &kernels : nodes)
      passed &= check(function, samples, kernels, fast, worst);
    llvm::outs() << llvm::format(" %.2f |", worst);
  }
  return passed;
}

static bool printErrorTable(const HardwareTree &tree,
                            ArrayRef<Function> functions) {
  std::vector<Kernels> nodes;
  for (const HardwareNode *node : tree.getNodes()) {
    if (node->getTriple().empty())
      continue;
    bool runs = runsOnThisMachine(*node);
    llvm::outs() << node->getName()
                 << (runs ? ": checked\n" : ": not on this machine\n");
    // A full register and a short rest, which go to different builds of SLEEF.
    if (runs)
      nodes.emplace_back(*node, functions, node->getVectorBits() + 128);
  }

  llvm::outs() << "\n| Function | f32 | f32 fast | f64 | f64 fast |\n"
               << "|---|---|---|---|---|\n";
  bool passed = true;
  for (const Function &function : functions) {
    llvm::outs() << "| `" << function.name << "` |";
    passed &= printErrors<float>(function, nodes);
    passed &= printErrors<double>(function, nodes);
    llvm::outs() << "\n";
  }
  return passed;
}

/// Prints the shortest of many runs over `count` elements.
static void printTime(size_t count, function_ref<void()> run) {
  using Nanoseconds = std::chrono::duration<double, std::nano>;
  Nanoseconds best = Nanoseconds::max();
  for (int repeat = 0; repeat < 40; ++repeat) {
    auto start = std::chrono::steady_clock::now();
    run();
    best =
        std::min<Nanoseconds>(best, std::chrono::steady_clock::now() - start);
  }
  llvm::outs() << llvm::format(" %.2f |", best.count() / count);
}

template <typename T>
static void printTimes(const Function &function, const Kernels &kernels,
                       T (*libm)(T, T)) {
  // Too many for a branch predictor to learn, few enough to stay in cache.
  constexpr size_t kCount = 64 * Kernels::kBlock;
  std::mt19937_64 engine(seed);
  std::uniform_real_distribution<T> usual(function.low, function.high);
  std::vector<T> x(kCount), y(kCount), results(kCount);
  for (size_t i = 0; i < kCount; ++i) {
    x[i] = usual(engine);
    y[i] = usual(engine);
    if (function.second == Second::IntegerExponent)
      y[i] = std::trunc(y[i]);
  }

  printTime(kCount, [&] {
    for (size_t i = 0; i < kCount; ++i)
      results[i] = libm(x[i], y[i]);
  });
  for (auto [fast, vector] :
       {std::pair(false, false), {false, true}, {true, true}}) {
    Kernels::Kernel<T> kernel = kernels.get<T>(function, fast, vector);
    printTime(kCount,
              [&] { kernel(x.data(), y.data(), results.data(), kCount); });
  }
}

static void printTimeTable(const HardwareNode &node,
                           ArrayRef<Function> functions) {
  Kernels kernels(node, functions, 2 * node.getVectorBits());
  llvm::outs() << node.getName() << "\n\n"
               << "| Function | f32 libm | scalar | vector | fast vector "
               << "| f64 libm | scalar | vector | fast vector |\n"
               << "|---|---|---|---|---|---|---|---|---|\n";
  for (const Function &function : functions) {
    llvm::outs() << "| `" << function.name << "` |";
    printTimes(function, kernels, function.libmF32);
    printTimes(function, kernels, function.libmF64);
    llvm::outs() << "\n";
  }
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::ParseCommandLineOptions(argc, argv, "Measures Kin's math functions\n");

  std::vector<Function> functions;
  for (const std::string &name : names) {
    const Function *found = llvm::find_if(
        getFunctions(), [&](const Function &f) { return f.name == name; });
    if (found == getFunctions().end()) {
      llvm::errs() << "error: unknown function '" << name << "'\n";
      return 1;
    }
    functions.push_back(*found);
  }
  if (names.empty())
    functions = getFunctions();

  HardwareTree tree = HardwareTree::createBuiltin();
  if (!timing)
    return printErrorTable(tree, functions) ? 0 : 1;
  printTimeTable(*tree.lookup(kNativeHardware), functions);
  return 0;
}
