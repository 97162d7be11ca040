//===- Selector.cpp - Ranks the candidates for a call ---------------------===//
//
// The search goes from the call's hardware up to `generic`, and ends at the
// first level with a candidate that accepts the call. Within that level the
// narrowest signature wins, and then the highest priority. For @f(f32) on
// sm_80:
//
//   cuda      (i32)            does not accept the call
//   gpu       (f32)            rank 0: wins
//   gpu       (T), T: float    rank 1: is what `next` in the winner calls
//   generic   (f32)            is not looked at
//
// A level is ranked once for each distinct call, and the ranking is cached.
//
//===----------------------------------------------------------------------===//

#include "Dispatch/Selector.h"

#include "Dispatch/Naming.h"
#include "Dispatch/PlainOp.h"
#include "llvm/ADT/Statistic.h"

#include <map>

#define DEBUG_TYPE "kin-resolve"
STATISTIC(NumRankings, "Levels of candidates ranked");
STATISTIC(NumProviderCalls, "Overloads requested from providers");

using namespace mlir;
using namespace mlir::kin;

//===----------------------------------------------------------------------===//
// The index
//===----------------------------------------------------------------------===//

static Attribute getCallee(const Provider &provider, MLIRContext *context) {
  StringRef name = provider.getCallee();
  if (name.consume_front("@"))
    return FlatSymbolRefAttr::get(context, name);
  return OpNameAttr::get(context, name);
}

Selector::Selector(Program &program) : program(program) {
  numberHardware();
  DenseMap<std::pair<Attribute, const HardwareNode *>, size_t> positions;
  auto getLevel = [&](Attribute callee,
                      const HardwareNode *node) -> CandidateLevel & {
    std::vector<CandidateLevel> &known = levels[callee];
    auto [position, isNew] =
        positions.try_emplace({callee, node}, known.size());
    if (isNew)
      known.push_back({node, {}, {}});
    return known[position->second];
  };

  for (Overload overload : program.getOverloads()) {
    if (Attribute key = overload->getAttr(KinDialect::kProvidedAttrName)) {
      recorded[key] = overload;
      continue;
    }
    const Candidate *candidate = addCandidate(overload, nullptr);
    getLevel(overload.getCalleeAttr(), candidate->level)
        .written.push_back(candidate);
  }
  MLIRContext *context = program.getContext();
  for (const auto &provider : getExtensions(context).providers)
    if (const HardwareNode *node =
            program.getHardware().getTree().lookup(provider->getHardware()))
      getLevel(getCallee(*provider, context), node)
          .providers.push_back(provider.get());

  for (auto &[callee, known] : levels) {
    llvm::sort(
        known, [](const CandidateLevel &left, const CandidateLevel &right) {
          return std::pair(right.node->getDepth(), left.node->getName()) <
                 std::pair(left.node->getDepth(), right.node->getName());
        });
    if (auto op = dyn_cast<OpNameAttr>(callee))
      ops.insert(op.getOperationName());
  }
}

void Selector::numberHardware() {
  std::vector<const HardwareNode *> nodes =
      program.getHardware().getTree().getNodes();
  DenseMap<const HardwareNode *, unsigned> sizes, nextFree;
  for (const HardwareNode *node : llvm::reverse(nodes)) {
    unsigned size = ++sizes[node];
    sizes[node->getParent()] += size;
  }
  for (const HardwareNode *node : nodes) {
    unsigned first = nextFree[node->getParent()];
    subtrees[node] = {first, first + sizes[node]};
    nextFree[node->getParent()] += sizes[node];
    nextFree[node] = first + 1;
  }
}

bool Selector::isWithin(const HardwareNode &node,
                        const HardwareNode &ancestor) const {
  unsigned number = subtrees.at(&node).first;
  auto [first, end] = subtrees.at(&ancestor);
  return first <= number && number < end;
}

const Candidate *Selector::addCandidate(Overload overload,
                                        const Provider *provider) {
  candidates.push_back(
      {overload, &program.getHardware().lookup(overload.getHardwareAttr()),
       SignaturePattern(overload.getFunctionType(), overload.getBoundsAttr()),
       overload.getSignedPriority(), provider});
  return candidatesByOp[overload] = &candidates.back();
}

//===----------------------------------------------------------------------===//
// Providers
//===----------------------------------------------------------------------===//

Selector::Answer Selector::importOffer(Offer offer, const Provider &provider,
                                       const HardwareNode &level,
                                       const Call &call, StringAttr key) {
  if (!offer.module)
    return {nullptr, std::move(offer.reason), offer.isError};
  auto reject = [](const Report &error) {
    return Answer{nullptr, "its module is invalid: " + error.message, true};
  };
  // One op at a time, since the verifier would give a module to other threads.
  SymbolTableCollection symbols;
  for (Operation &op : *offer.module) {
    std::optional<Report> error = findVerifierError(&op);
    if (!error)
      error = captureError(program.getContext(), [&] {
        op.walk([&](SymbolUserOpInterface user) {
          (void)user.verifySymbolUses(symbols);
        });
      });
    if (error)
      return reject(*error);
  }

  auto kernels = llvm::to_vector(offer.module->getOps<KernelOp>());
  auto made = llvm::filter_to_vector(
      offer.module->getOps<Overload>(),
      [](Overload overload) { return !isa<KernelOp>(overload); });
  if (made.size() != 1 || made[0].getCalleeAttr() != call.callee ||
      program.getHardware().getTree().lookup(
          made[0].getHardwareAttr().getName()) != &level)
    return {nullptr,
            concat("its module must hold one overload, of ",
                   describeCallee(call.callee), " on ", level.getName()),
            true};
  if (std::optional<Report> error = program.link(std::move(offer.module), key))
    return reject(*error);
  // Linking gave them names that nothing else has, so these levels are new.
  for (KernelOp kernel : kernels) {
    const Candidate *own = addCandidate(kernel, nullptr);
    levels.try_emplace(kernel.getCalleeAttr(),
                       std::vector<CandidateLevel>{{own->level, {own}, {}}});
  }
  made[0]->setAttr(KinDialect::kProvidedAttrName, key);
  return {addCandidate(made[0], &provider)};
}

const Selector::Answer &Selector::askProvider(const Provider &provider,
                                              const HardwareNode &level,
                                              const Call &call) {
  std::unique_ptr<Answer> &answer =
      answers[{&provider, call.hardware, call.type, call.attributes}];
  if (answer)
    return *answer;
  auto key = StringAttr::get(
      program.getContext(),
      hashToHex(concat(provider.getName(), " ", level.getName(), " ",
                       call.hardware->getName(), " ", formatCall(call))));
  Overload earlier = recorded.lookup(key);
  NumProviderCalls += !earlier;
  answer = std::make_unique<Answer>(
      earlier
          ? Answer{addCandidate(earlier, &provider)}
          : importOffer(provider.provide(call), provider, level, call, key));
  return *answer;
}

//===----------------------------------------------------------------------===//
// Ranking
//===----------------------------------------------------------------------===//

Call Selector::normalize(const Call &call) {
  return {call.callee, call.hardware, call.type,
          attributes.getSignificant(call.callee, call.type, call.attributes)};
}

const SizeRelations *Selector::getSizes(const Call &call) {
  auto &known = sizes[{call.callee.getAsOpaquePointer(), nullptr, call.type,
                       call.attributes}];
  if (known)
    return known->get();
  known.emplace();
  if (func::FuncOp pattern = program.lookupFunction(call.callee);
      pattern && pattern->hasAttr(KinDialect::kPatternAttrName))
    known = std::make_unique<SizeRelations>(
        pattern.front(), pattern.front().getTerminator()->getOperands());
  else if (auto name = dyn_cast<OpNameAttr>(call.callee);
           name && name.getOperationName().hasInterface<linalg::LinalgOp>())
    withPlainOp(name, call.type, call.attributes, [&](Operation *op) {
      known =
          std::make_unique<SizeRelations>(*op->getBlock(), op->getResults());
    });
  return known->get();
}

FunctionType Selector::getTypeOnBuffers(const Call &call) {
  if (isa<OpNameAttr>(call.callee))
    return getLinalgTypeOnBuffers(call.callee, call.type);
  const SizeRelations *relations = getSizes(call);
  if (!relations ||
      !llvm::all_of(call.type.getResults(), llvm::IsaPred<RankedTensorType>))
    return nullptr;
  // The caller makes the results, so their sizes must follow from arguments.
  SmallVector<Type> types(call.type.getInputs());
  for (auto [result, sources] :
       llvm::zip_equal(call.type.getResults(), relations->results)) {
    SmallVector<int64_t> shape(cast<ShapedType>(result).getShape());
    for (auto [size, source] : llvm::zip_equal(shape, sources)) {
      if (ShapedType::isStatic(size))
        continue;
      if (!source)
        return nullptr;
      size = cast<ShapedType>(types[source->argument]).getDimSize(source->dim);
    }
    types.push_back(cast<ShapedType>(result).clone(shape));
  }
  return FunctionType::get(program.getContext(),
                           llvm::map_to_vector(types, getBufferType), {});
}

const Selector::Answer &Selector::getAnswer(const Provider &provider,
                                            const HardwareNode &level,
                                            const Call &call) {
  const Answer &answer = askProvider(provider, level, call);
  FunctionType buffers = getTypeOnBuffers(call);
  if (answer.candidate || answer.isError || !servesTensors || !buffers)
    return answer;
  return askProvider(provider, level,
                     {call.callee, call.hardware, buffers, call.attributes});
}

/// `call`, with its results' sizes unknown wherever those of `overload` are.
static FunctionType forgetResultSizes(FunctionType call,
                                      FunctionType overload) {
  SmallVector<Type> results(call.getResults());
  for (auto [result, given] : llvm::zip(results, overload.getResults())) {
    auto tensor = dyn_cast<RankedTensorType>(given);
    SmallVector<int64_t> shape(cast<RankedTensorType>(result).getShape());
    for (auto [size, known] :
         llvm::zip(shape, tensor ? tensor.getShape() : ArrayRef<int64_t>()))
      if (ShapedType::isDynamic(known))
        size = known;
    result = cast<RankedTensorType>(result).clone(shape);
  }
  return call.clone(call.getInputs(), results);
}

std::optional<Match> Selector::match(const Candidate &candidate,
                                     const Call &call, std::string *why) {
  Bindings bindings;
  Overload overload = candidate.overload;
  FunctionType offered = call.type, written = overload.getFunctionType();
  FunctionType buffers = getTypeOnBuffers(call);
  bool isOnBuffers = buffers && servesTensors && written.getNumResults() == 0;
  // A linalg op's results have the sizes of its destinations.
  if (buffers)
    offered = isOnBuffers ? buffers : forgetResultSizes(call.type, written);
  FunctionType type = candidate.signature.match(offered, bindings, why);
  if (!type)
    return std::nullopt;
  // A provider has seen the attributes, so it need not repeat them.
  DictionaryAttr served =
      bindAnyValues(overload.getMatchingAttr(), call.attributes);
  if (!candidate.provider &&
      !matchAttributes(
          attributes.getSignificant(call.callee, call.type, served),
          call.attributes, why))
    return std::nullopt;
  return Match{&candidate, std::move(bindings), type,
               offered,    isOnBuffers,         getSizes(call)};
}

/// Whether `left` ranks above `right` whatever the others are.
static bool isMoreSpecific(const Candidate &left, const Candidate &right) {
  if (left.signature.isNarrowerThan(right.signature))
    return true;
  auto isGuarded = [](Overload overload) { return !!overload.getGuardAttr(); };
  return isGuarded(left.overload) && !isGuarded(right.overload) &&
         left.priority == right.priority &&
         left.signature.isEquivalentTo(right.signature);
}

/// Sorts `matches` topologically by narrowness, and takes the highest priority
/// among those that are ready. Comparing in pairs would not give an order: a
/// priority counts only between candidates that nothing is narrower than.
static void sortByRank(std::vector<Match> &matches) {
  SmallVector<SmallVector<unsigned>> wider(matches.size());
  SmallVector<unsigned> numNarrower(matches.size());
  for (auto [i, left] : llvm::enumerate(matches))
    for (auto [j, right] : llvm::enumerate(matches))
      if (left.isOnBuffers != right.isOnBuffers
              ? right.isOnBuffers
              : isMoreSpecific(*left.candidate, *right.candidate)) {
        wider[i].push_back(j);
        ++numNarrower[j];
      }

  std::map<int64_t, SmallVector<unsigned>, std::greater<>> narrowest;
  auto markReady = [&](unsigned index) {
    narrowest[matches[index].candidate->priority].push_back(index);
  };
  for (auto [index, count] : llvm::enumerate(numNarrower))
    if (count == 0)
      markReady(index);
  std::vector<Match> ranked;
  for (unsigned rank = 0; !narrowest.empty(); ++rank) {
    auto winners = narrowest.extract(narrowest.begin());
    for (unsigned winner : winners.mapped()) {
      ranked.emplace_back(matches[winner]).rank = rank;
      for (unsigned index : wider[winner])
        if (--numNarrower[index] == 0)
          markReady(index);
    }
  }
  matches = std::move(ranked);
}

const Selector::Ranking &Selector::getRanking(const CandidateLevel &level,
                                              const Call &call) {
  // Only a provider can tell the hardware beneath a level apart.
  std::unique_ptr<Ranking> &ranking =
      rankings[{&level, level.providers.empty() ? nullptr : call.hardware,
                call.type, call.attributes}];
  if (ranking)
    return *ranking;
  ranking = std::make_unique<Ranking>();
  ++NumRankings;
  auto consider = [&](const Candidate &candidate) {
    if (std::optional<Match> accepted = match(candidate, call))
      ranking->matches.push_back(std::move(*accepted));
  };
  for (const Candidate *candidate : level.written)
    consider(*candidate);
  for (const Provider *provider : level.providers) {
    const Answer &answer = getAnswer(*provider, *level.node, call);
    ranking->hasFailedProvider |= answer.isError;
    if (answer.candidate)
      consider(*answer.candidate);
  }
  sortByRank(ranking->matches);
  return *ranking;
}

ArrayRef<Match> Selector::getContenders(const CandidateLevel &level,
                                        const Call &call,
                                        const Candidate *after) {
  const Ranking &ranking = getRanking(level, call);
  ArrayRef<Match> matches = ranking.matches;
  if (!after || after->level != level.node)
    return matches;
  const Match *own = llvm::find_if(
      matches, [&](const Match &match) { return match.candidate == after; });
  if (own != matches.end())
    return matches.drop_while(
        [&](const Match &match) { return match.rank <= own->rank; });

  // The overload does not accept this call, so it has no rank to count from.
  auto [below, isNew] = rankingsBelow.try_emplace({&ranking, after});
  if (isNew) {
    for (const Match &match : matches)
      if (isMoreSpecific(*after, *match.candidate) ||
          (!match.candidate->signature.isNarrowerThan(after->signature) &&
           match.candidate->priority < after->priority))
        below->second.push_back(match);
    sortByRank(below->second);
  }
  return below->second;
}

Choice Selector::chooseDefault(const Call &call) const {
  if (isa<OpNameAttr>(call.callee))
    return {Outcome::Default};
  func::FuncOp function = program.lookupFunction(call.callee);
  if (!function)
    return {Outcome::NoMatch};
  bool fits = function.getFunctionType() == call.type ||
              SignaturePattern(function.getFunctionType()).accepts(call.type);
  return {fits ? Outcome::Default : Outcome::Invalid};
}

Choice Selector::choose(const Call &given, const Candidate *after) {
  Choice fallback = chooseDefault(given);
  auto known = levels.find(given.callee);
  if (fallback.outcome == Outcome::Invalid || known == levels.end())
    return fallback;

  Call call = normalize(given);
  const HardwareNode &start = after ? *after->level : *call.hardware;
  std::vector<CandidateLevel> &all = known->second;
  auto first = llvm::partition_point(all, [&](const CandidateLevel &level) {
    return level.node->getDepth() > start.getDepth();
  });
  for (const CandidateLevel &level : llvm::make_range(first, all.end())) {
    if (!isWithin(start, *level.node))
      continue;
    if (!level.providers.empty() && getRanking(level, call).hasFailedProvider)
      return {Outcome::Invalid, nullptr, level.node};
    ArrayRef<Match> contenders = getContenders(level, call, after);
    for (; !contenders.empty(); contenders = contenders.drop_front()) {
      const Match &best = contenders.front();
      if (contenders.size() > 1 && best.rank == contenders[1].rank)
        return {Outcome::Ambiguous, &best, level.node};
      if (std::optional<bool> holds = decideGuard(best, call); holds != false)
        return {Outcome::Overloaded, &best, level.node, !holds};
    }
  }
  return fallback;
}
