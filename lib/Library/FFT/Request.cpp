//===- Request.cpp - A call of @fft.execute -------------------------------===//

#include "Library/FFT/Request.h"

#include "Dispatch/Report.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::fft;

#define DEBUG_TYPE "kin-fft"

STATISTIC(NumOverloads, "Overloads of @fft.execute that were generated");

//===----------------------------------------------------------------------===//
// Checking a call
//===----------------------------------------------------------------------===//

template <typename... Parts>
static llvm::Error refuse(const Parts &...parts) {
  return llvm::createStringError(concat(parts...));
}

static bool isGroupMemory(MemRefType type) {
  auto space =
      dyn_cast_if_present<gpu::AddressSpaceAttr>(type.getMemorySpace());
  return space && space.getValue() == gpu::AddressSpace::Workgroup;
}

/// How many of the elements of `type` make one complex value.
static int64_t getElementsPerValue(MemRefType type, const Plan &plan) {
  return type.getElementType().isInteger(8) ? plan.getValueBytes() : 1;
}

/// A team of one shares nothing.
static bool usesGroupMemory(const Request &request) {
  return request.form == Form::Shared || request.plan.getStride() > 1;
}

/// `least` counts complex values, and `query` is what gives a good length.
static llvm::Error checkArray(const Plan &plan, MemRefType type, int64_t least,
                              StringRef query, bool mayBeBytes) {
  if (type.getElementType() != plan.getValueType() &&
      !(mayBeBytes && type.getElementType().isSignlessInteger(8)))
    return refuse("the element type of ", type, " must be ",
                  plan.getValueType(), mayBeBytes ? " or i8" : "", ", not ",
                  type.getElementType());
  bool isFlat = type.getRank() == 1 && type.isStrided() &&
                type.getElementType() == plan.getValueType();
  if (!isFlat && (type.getRank() == 0 || !type.getLayout().isIdentity()))
    return refuse(type, " must be one strided dimension of ",
                  plan.getValueType(), ", or an array with no layout");
  least *= getElementsPerValue(type, plan);
  if (type.hasStaticShape() && type.getNumElements() < least)
    return refuse(type, " is too short: it needs at least ", least,
                  " elements; size it by the query '", query, "'");
  return llvm::Error::success();
}

static llvm::Error checkBlock(const Request &request) {
  const Plan &plan = request.plan;
  if (!request.item || !request.item.getGrouped())
    return refuse("block execution needs the work item, a !kin.nd_item, as "
                  "an argument");
  if (plan.fftsPerBlock > 1 && request.item.getRank() == 1)
    return refuse("an ffts_per_block of ", plan.fftsPerBlock,
                  " needs a launch of 2 or 3 dimensions, not 1");
  bool isScratch = request.form == Form::Registers;
  if (!isGroupMemory(request.group))
    return refuse(request.group, " must be group memory",
                  isScratch ? ", since it is the scratch"
                            : ", or be followed by group memory as scratch");
  if (isScratch && isGroupMemory(request.own))
    return refuse(request.own, " must be private, since scratch follows it");
  return checkArray(plan, request.group,
                    usesGroupMemory(request) ? plan.size * plan.fftsPerBlock
                                             : 0,
                    "shared_memory_size", /*mayBeBytes=*/isScratch);
}

llvm::Expected<Request> Request::read(const Call &call) {
  SmallVector<DescriptorType> descriptors;
  SmallVector<ItemType> items;
  SmallVector<MemRefType> arrays;
  for (Type type : call.type.getInputs()) {
    if (auto descriptor = dyn_cast<DescriptorType>(type))
      descriptors.push_back(descriptor);
    else if (auto item = dyn_cast<ItemType>(type))
      items.push_back(item);
    else if (auto array = dyn_cast<MemRefType>(type))
      arrays.push_back(array);
    else
      return refuse("it takes a descriptor, the work item and ranked memrefs, "
                    "not ",
                    type);
  }
  if (descriptors.size() != 1 || descriptors[0].getLibrary() != kLibraryName)
    return refuse("it takes one descriptor, of the library 'fft'");
  if (items.size() > 1)
    return refuse("it takes the work item once");
  if (call.type.getNumResults() != 0 || !call.attributes.empty())
    return refuse("it works in place, and has no results and no attributes");
  llvm::Expected<Plan> plan = Plan::read(descriptors[0].getFields());
  if (!plan)
    return plan.takeError();
  if (!plan->isBlock() && arrays.size() != 1)
    return refuse("thread execution takes one array, not ", arrays.size());
  if (arrays.empty() || arrays.size() > 2)
    return refuse("block execution takes group memory, or a private array and "
                  "group memory, not ",
                  arrays.size(), " arrays");

  Form form = !plan->isBlock()     ? Form::Thread
              : arrays.size() == 1 ? Form::Shared
                                   : Form::Registers;
  Request request = {*plan,
                     form,
                     cast<FlatSymbolRefAttr>(call.callee),
                     call.type,
                     call.hardware,
                     form == Form::Thread || items.empty() ? nullptr : items[0],
                     form == Form::Shared ? nullptr : arrays.front(),
                     form == Form::Thread ? nullptr : arrays.back()};
  if (request.own)
    if (llvm::Error error =
            checkArray(*plan, request.own, plan->getStorageSize(),
                       "storage_size", /*mayBeBytes=*/false))
      return error;
  if (request.group)
    if (llvm::Error error = checkBlock(request))
      return error;
  return request;
}

int64_t Request::getScratchCapacity() const {
  if (!group || !usesGroupMemory(*this))
    return 0;
  if (!group.hasStaticShape())
    return plan.getScratchSize();
  return std::min(plan.getScratchSize(), group.getNumElements() /
                                             getElementsPerValue(group, plan) /
                                             plan.fftsPerBlock);
}

//===----------------------------------------------------------------------===//
// The overload
//===----------------------------------------------------------------------===//

static Value check(Emitter &b, ErrorCode code, Value holds, StringRef message,
                   ValueRange values) {
  CheckOp::create(b, code, holds, message, values);
  return holds;
}

/// Kin's last dimension is x.
static Value checkLaunch(Emitter &b, const Plan &plan, Value item) {
  unsigned rank = cast<ItemType>(item.getType()).getRank();
  SmallVector<int64_t> wanted = {1, plan.fftsPerBlock, plan.getStride()};
  Values sizes;
  Value fits = b.boolean(true);
  SmallVector<std::string> wantedTexts, givenTexts;
  for (auto [dim, size] : llvm::enumerate(ArrayRef(wanted).take_back(rank))) {
    sizes.push_back(RangeOp::create(b, Level::Local, item, dim));
    fits = b.both(b.equal(sizes.back(), size), fits);
    wantedTexts.push_back(concat(size));
    givenTexts.push_back(concat("{", dim, "}"));
  }
  return check(b, ErrorCode::Range, fits,
               concat("this fft needs a launch with local(",
                      llvm::join(wantedTexts, ", "),
                      "), which is its block_dim with x last, not local(",
                      llvm::join(givenTexts, ", "), ")"),
               sizes);
}

static Value checkLength(Emitter &b, const Plan &plan, Value array,
                         int64_t least, StringRef query) {
  auto type = cast<MemRefType>(array.getType());
  if (type.hasStaticShape())
    return b.boolean(true);
  least *= getElementsPerValue(type, plan);
  Value length = b.product(b.sizes(array));
  return check(b, ErrorCode::Shape,
               b.compare(Emitter::Predicate::sge, length, least),
               concat("this fft needs an array of ", least,
                      " elements, by its '", query, "', not of {0}"),
               length);
}

/// `array` as one dimension of at least `count` complex values.
static Value flatten(Emitter &b, const Plan &plan, Value array, int64_t count) {
  auto type = cast<MemRefType>(array.getType());
  if (type.getRank() > 1)
    array = memref::CollapseShapeOp::create(
        b, array, {llvm::to_vector<2>(llvm::seq(type.getRank()))});
  if (type.getElementType() == plan.getValueType())
    return array;
  auto values = MemRefType::get(count, plan.getValueType(), AffineMap(),
                                type.getMemorySpace());
  return memref::ViewOp::create(b, values, array, b.index(0), ValueRange());
}

static void fillOverload(Emitter &b, const Request &request,
                         IntrinsicOp overload, const BodyEmitter &emitBody) {
  const Plan &plan = request.plan;
  auto find = [&](Type type) {
    return *llvm::find_if(overload.getBody().getArguments(),
                          [&](Value value) { return value.getType() == type; });
  };
  int64_t groupLength = request.getScratchCapacity() * plan.fftsPerBlock;
  Value passes = b.boolean(true);
  if (request.own)
    passes = checkLength(b, plan, find(request.own), plan.getStorageSize(),
                         "storage_size");
  if (request.group) {
    passes = b.both(checkLaunch(b, plan, find(request.item)), passes);
    passes = b.both(checkLength(b, plan, find(request.group), groupLength,
                                "shared_memory_size"),
                    passes);
  }

  auto emitChecked = [&] {
    Operands operands;
    operands.module = overload->getParentOfType<ModuleOp>();
    if (request.own)
      operands.own = flatten(b, plan, find(request.own), plan.getStorageSize());
    if (request.group) {
      operands.group = flatten(b, plan, find(request.group), groupLength);
      operands.item = find(request.item);
      unsigned rank = request.item.getRank();
      operands.x = IdOp::create(b, Level::Local, operands.item, rank - 1);
      if (rank > 1)
        operands.y = IdOp::create(b, Level::Local, operands.item, rank - 2);
    }
    emitBody(b, operands);
    return Values();
  };
  // On a device, a failed check only sets a flag.
  if (request.hardware->has(Capability::OwnMemory))
    b.ifElse(passes, emitChecked, [] { return Values(); });
  else
    emitChecked();
}

Offer Request::accept(StringRef level, const BodyEmitter &emitBody) const {
  ++NumOverloads;
  LLVM_DEBUG(llvm::dbgs() << "generating on " << level << ": " << plan.write()
                          << "\n");
  MLIRContext *context = type.getContext();
  Location loc = NameLoc::get(callee.getAttr());
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  Emitter b(loc, context);
  b.setInsertionPointToEnd(module->getBody());
  FunctionOp::create(b, callee.getAttr(), /*sym_visibility=*/nullptr);
  // In an intrinsic, no overload can change the arithmetic or the indexing.
  auto overload =
      IntrinsicOp::create(b, callee, HardwareAttr::get(context, level), type,
                          /*bounds=*/nullptr, /*matching=*/nullptr);
  b.createBlock(&overload.getBody(), {}, type.getInputs(),
                SmallVector<Location>(type.getNumInputs(), loc));
  fillOverload(b, *this, overload, emitBody);
  ReturnOp::create(b, ValueRange());

  // A real transform leaves half of what a codelet computes unused.
  IRRewriter rewriter(context);
  (void)runRegionDCE(rewriter, overload->getRegions());
  return Offer::accept(std::move(module));
}
