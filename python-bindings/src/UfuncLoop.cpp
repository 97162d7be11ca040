//===- UfuncLoop.cpp - NumPy's inner loop over compiled code --------------===//
//
// NumPy expects a loop to go through its elements in order, and relies on that
// for its methods. A map is parallel, so each call's pointers and strides
// decide how it may run:
//
//   add(a, b)          out[i] = a[i] + b[i]           Map
//   add.reduce(a)      out[0] = out[0] + a[i]         Reduce
//   add.accumulate(a)  out[i + 1] = out[i] + a[i]     Ordered
//
//===----------------------------------------------------------------------===//

#include "UfuncLoop.h"

#include "Errors.h"

#include <algorithm>
#include <alloca.h>
#include <cfenv>

using namespace kin;

/// Planning a map takes longer than this many elements do in order.
static constexpr npy_intp kFewElements = 16;
/// `at`, and a reduction over a short axis, make a run of every few elements.
/// This many cost as much as it does to compile the element by itself.
static constexpr int64_t kManyShortRuns = 1 << 17;

namespace {
struct LoopData : NpyAuxData {
  std::shared_ptr<CompiledLoop> compiled;
  int numInputs;
  int numOperands;
};

/// An array as `kinFunctionCall` takes it.
struct LoopOperand {
  char *data;
  int64_t sizes[kLoopRank];
  int64_t strides[kLoopRank];
};

/// What NumPy passes for one operand.
struct StridedRange {
  /// Whether a map, which reads all inputs first, might give another result
  /// than a loop that writes this and uses `other` in order.
  bool hasHazardWith(const StridedRange &other, npy_intp count) const {
    bool isSame =
        data == other.data && stride == other.stride && bytes == other.bytes;
    return !isSame && overlaps(other, count);
  }

  bool overlaps(const StridedRange &other, npy_intp count) const {
    return begin(count) < other.end(count) && other.begin(count) < end(count);
  }

  const char *begin(npy_intp count) const {
    return data + std::min<npy_intp>(0, (count - 1) * stride);
  }
  const char *end(npy_intp count) const {
    return data + std::max<npy_intp>(0, (count - 1) * stride) + bytes;
  }

  char *data;
  npy_intp stride;
  npy_intp bytes;
};
} // namespace

NpyAuxData *kin::makeLoopData(std::shared_ptr<CompiledLoop> compiled,
                              int numInputs, int numOperands) {
  NpyAuxData base = {
      [](NpyAuxData *self) { delete static_cast<LoopData *>(self); },
      [](NpyAuxData *self) -> NpyAuxData * {
        return new (std::nothrow) LoopData(*static_cast<LoopData *>(self));
      },
      {}};
  return new LoopData{base, std::move(compiled), numInputs, numOperands};
}

static bool needsOrder(std::span<const StridedRange> runs, int numInputs,
                       npy_intp count) {
  for (const StridedRange &output : runs.subspan(numInputs)) {
    if (output.stride == 0)
      return true;
    for (const StridedRange &other : runs)
      if (output.hasHazardWith(other, count))
        return true;
  }
  return false;
}

static bool isReduction(std::span<const StridedRange> runs, int numInputs,
                        npy_intp count) {
  return runs.size() == 3 && numInputs == 2 && runs[0].data == runs[2].data &&
         runs[0].stride == 0 && runs[2].stride == 0 &&
         !runs[2].overlaps(runs[1], count);
}

static LoopMode chooseMode(std::span<const StridedRange> runs, int numInputs,
                           npy_intp count) {
  if (count <= kFewElements)
    return LoopMode::Ordered;
  if (isReduction(runs, numInputs, count))
    return LoopMode::Reduce;
  return needsOrder(runs, numInputs, count) ? LoopMode::Ordered : LoopMode::Map;
}

/// Runs `count` elements from number `first`.
static int runPart(const LoopData &loop, std::span<const StridedRange> runs,
                   npy_intp first, npy_intp count, kin_error &error) {
  auto mode = static_cast<int64_t>(chooseMode(runs, loop.numInputs, count));
  LoopOperand operands[kMaxOperands];
  void *values[1 + kMaxOperands];
  values[0] = &mode;
  for (size_t i = 0; i < runs.size(); ++i) {
    const StridedRange &run = runs[i];
    operands[i] = {run.data + (first * run.stride),
                   {1, 1, 1, count},
                   {0, 0, 0, run.stride / run.bytes}};
    values[1 + i] = &operands[i];
  }
  return kinFunctionCall(*loop.compiled->code, values, &error);
}

static int runAll(const LoopData &loop, std::span<const StridedRange> runs,
                  npy_intp count, kin_error &error) {
  // NumPy may have released the GIL.
  NativeWork working;
  // A complex field of a record is aligned, but need not be so far apart.
  auto hasWholeStride = [](StridedRange run) {
    return run.stride % run.bytes == 0;
  };
  if (std::ranges::all_of(runs, hasWholeStride))
    return runPart(loop, runs, 0, count, error);
  for (npy_intp i = 0; i < count; ++i)
    if (int code = runPart(loop, runs, i, 1, error))
      return code;
  return KIN_OK;
}

/// Makes what `work` returns, and the error that it fills, NumPy's.
static int report(auto work) {
  // Lanes that are masked off raise flags too, which NumPy would warn of.
  constexpr int kReported = FE_ALL_EXCEPT & ~FE_INEXACT;
  int before = std::fetestexcept(kReported);
  kin_error error;
  int code = work(error);
  if (int raised = std::fetestexcept(kReported) & ~before)
    std::feclearexcept(raised);
  if (code == KIN_OK)
    return 0;

  // NumPy does not say where among the operands' elements this run is.
  error.has_index = 0;
  nb::gil_scoped_acquire gil = retakeGIL();
  return guard(-1, [&]() -> int { raiseFailedCheck(error); });
}

/// Returns false if Python's error is set.
static bool noteShortRun(const PyArrayMethod_Context &context,
                         CompiledLoop &compiled) {
  int64_t count = compiled.numShortRuns.load(std::memory_order_relaxed) + 1;
  compiled.numShortRuns.store(count, std::memory_order_relaxed);
  if (count != kManyShortRuns)
    return true;
  nb::gil_scoped_acquire gil = retakeGIL();
  return guard(false, [&] {
    nb::object function = askOwner(context, "_load_element");
    if (function.is_none() || compiled.element || compiled.epoch != getEpoch())
      return true;
    compiled.element = nb::cast<Function &>(function).getCode();
    compiled.directEntry = kinFunctionGetDirectEntry(*compiled.element);
    return true;
  });
}

int kin::runLoop(PyArrayMethod_Context *context, char *const *data,
                 const npy_intp *count, const npy_intp *strides,
                 NpyAuxData *loopData) {
  const auto &loop = *static_cast<LoopData *>(loopData);
  if (*count == 0)
    return 0;
  if (*count <= kFewElements) {
    if (KinDirectEntry element = loop.compiled->directEntry)
      return report([&](kin_error &) {
        void *values[kMaxOperands];
        for (npy_intp n = 0; n < *count; ++n) {
          for (int i = 0; i < loop.numOperands; ++i)
            values[i] = data[i] + (n * strides[i]);
          element(values);
        }
        return KIN_OK;
      });
    if (!noteShortRun(*context, *loop.compiled))
      return -1;
  }
  StridedRange runs[kMaxOperands];
  for (int i = 0; i < loop.numOperands; ++i)
    runs[i] = {data[i], strides[i], PyDataType_ELSIZE(context->descriptors[i])};
  return report([&](kin_error &error) {
    return runAll(loop, {runs, runs + loop.numOperands}, *count, error);
  });
}

int kin::runGeneralLoop(PyArrayMethod_Context *context, char *const *data,
                        const npy_intp *sizes, const npy_intp *strides,
                        NpyAuxData *loopData) {
  const auto &loop = *static_cast<LoopData *>(loopData);
  const auto &ufunc = *reinterpret_cast<PyUFuncObject *>(context->caller);
  int count = loop.numOperands;
  int numCore = ufunc.core_offsets[count - 1] + ufunc.core_num_dims[count - 1];
  auto *words =
      static_cast<int64_t *>(alloca(8 * ((3L * count) + (2L * numCore))));
  void *values[kMaxOperands];
  bool isRegular = true;
  for (int i = 0; i < count; ++i) {
    npy_intp bytes = PyDataType_ELSIZE(context->descriptors[i]);
    int rank = 1 + ufunc.core_num_dims[i];
    values[i] = words;
    words[0] = reinterpret_cast<intptr_t>(data[i]);
    for (int d = 0; d < rank; ++d) {
      int core = ufunc.core_offsets[i] + d - 1;
      npy_intp stride = d == 0 ? strides[i] : strides[count + core];
      words[1 + d] = sizes[d == 0 ? 0 : 1 + ufunc.core_dim_ixs[core]];
      words[1 + rank + d] = stride / bytes;
      isRegular &= words[1 + d] <= 1 || stride % bytes == 0;
    }
    words += 1 + (2 * rank);
  }
  if (!isRegular) {
    nb::gil_scoped_acquire gil = retakeGIL();
    return guard(-1, []() -> int {
      raiseError("ArgumentError", "an operand has strides that are not whole "
                                  "elements; pass a copy");
    });
  }
  return report([&](kin_error &error) {
    NativeWork working;
    return kinFunctionCall(*loop.compiled->code, values, &error);
  });
}
