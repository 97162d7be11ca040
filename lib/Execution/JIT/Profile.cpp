//===- Profile.cpp - The time that each step takes ------------------------===//

#include "Execution/JIT/Profile.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir::kin;

static thread_local Profile *current = nullptr;

Profile::Profile() { current = this; }
Profile::~Profile() { current = nullptr; }

void Profile::clear() {
  steps.clear();
  before = kin_device_get_traffic();
}

int64_t Profile::startStep() {
  return std::chrono::nanoseconds(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

void Profile::endStep(const kin_location *location, const char *name,
                      int64_t start) {
  int64_t elapsed = startStep() - start;
  if (!current)
    return;
  Times &times = current->steps[{location, name}];
  ++times.count;
  times.nanoseconds += elapsed;
}

void Profile::print(llvm::raw_ostream &os, std::chrono::duration<double> total,
                    int64_t runs) const {
  auto sorted = llvm::to_vector(steps);
  llvm::sort(sorted, [](const auto &left, const auto &right) {
    return left.second.nanoseconds > right.second.nanoseconds;
  });
  auto printTime = [&](double seconds) {
    os << llvm::formatv("{0,10:f3} ms {1,6:f1}% ",
                        seconds * 1e3 / static_cast<double>(runs),
                        seconds * 100 / total.count());
  };
  os << "      time      share   calls  step\n";
  double rest = total.count();
  for (const auto &[step, times] : sorted) {
    auto [location, name] = step;
    double seconds = static_cast<double>(times.nanoseconds) * 1e-9;
    rest -= seconds;
    printTime(seconds);
    os << llvm::formatv("{0,7}  ", (times.count + runs - 1) / runs);
    if (location->file)
      os << location->file << ':' << location->line << ':' << location->column
         << ": ";
    os << name << '\n';
  }
  printTime(std::max(rest, 0.0));
  os << "         outside any step\n";

  kin_device_traffic now = kin_device_get_traffic();
  auto getMean = [&](int64_t count, int64_t earlier) {
    return llvm::divideCeilSigned(count - earlier, runs);
  };
  if (now.launches == 0 && now.copies[KIN_TO_DEVICE] == 0)
    return;
  os << "launches: " << getMean(now.launches, before.launches) << '\n';
  for (auto [direction, name] :
       {std::pair(KIN_TO_DEVICE, "to"), std::pair(KIN_TO_HOST, "from"),
        std::pair(KIN_WITHIN_DEVICE, "within")})
    os << llvm::formatv(
        "copied {0} devices: {1} bytes in {2} copies\n", name,
        getMean(now.bytes[direction], before.bytes[direction]),
        getMean(now.copies[direction], before.copies[direction]));
}
