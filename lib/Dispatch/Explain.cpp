//===- Explain.cpp - Why a call chose what it did -------------------------===//

#include "Dispatch/Naming.h"
#include "Dispatch/Selector.h"

using namespace mlir;
using namespace mlir::kin;

/// A longer path through the hardware is shown without its middle.
static constexpr size_t kMaxPathShown = 16;

static std::string formatTypes(const Call &call) {
  std::string text = concat(call.type);
  if (call.attributes && !call.attributes.empty())
    text +=
        " {" +
        llvm::join(llvm::map_range(call.attributes, formatAttribute), ", ") +
        "}";
  return text;
}

std::string kin::formatCall(const Call &call) {
  return describeCallee(call.callee) + " " + formatTypes(call);
}

std::string kin::formatCalleeAndTypes(const Call &call) {
  return concat(describeCallee(call.callee), " ", call.type);
}

/// From `start` up to `end`, or to the root.
static std::string formatPath(const HardwareNode *start,
                              const HardwareNode *end) {
  SmallVector<StringRef> names;
  for (const HardwareNode *node = start; node; node = node->getParent()) {
    names.push_back(node->getName());
    if (node == end)
      break;
  }
  if (names.size() > kMaxPathShown) {
    names[kMaxPathShown / 2] = "...";
    names.erase(names.begin() + kMaxPathShown / 2 + 1,
                names.end() - kMaxPathShown / 2);
  }
  return llvm::join(names, ", ");
}

static std::string formatCandidate(const HardwareNode &level,
                                   const Provider *provider) {
  return concat(provider ? concat("provider '", provider->getName(), "'")
                         : "candidate",
                " on ", level.getName(), " ");
}

std::string kin::formatChoice(const Call &call, const Choice &choice,
                              bool isNext) {
  std::string callee = describeCallee(call.callee), types = formatTypes(call);
  std::string subject = concat(isNext ? "next " : "", callee, " ", types,
                               " on ", call.hardware->getName());
  std::string searched =
      "; searched " + formatPath(call.hardware, choice.level);
  switch (choice.outcome) {
  case Outcome::Overloaded:
    return concat(subject, " resolves to the overload on ",
                  choice.level->getName(),
                  choice.isGuarded ? " if its guard holds" : "", searched);
  case Outcome::Default:
    return concat(subject, " resolves to ",
                  isa<OpNameAttr>(call.callee) ? "the op itself"
                                               : "its own body",
                  searched);
  case Outcome::NoMatch:
    return concat(isNext ? "no next overload of " : "no overload of ", callee,
                  " accepts ", types, searched);
  case Outcome::Ambiguous:
    return concat(subject, " is ambiguous", searched);
  case Outcome::Invalid:
    return concat(subject,
                  choice.level ? " failed in a provider"
                               : " does not fit the function's signature",
                  searched);
  }
  llvm_unreachable("unknown outcome");
}

/// `contenders` is empty unless the search came to the candidate's level.
Verdict Selector::getVerdict(const Candidate &candidate, const Call &call,
                             const Choice &choice, ArrayRef<Match> contenders,
                             const Candidate *after) {
  using Kind = Verdict::Kind;
  auto give = [&](Kind kind, const auto &...parts) {
    return Verdict{kind, candidate.overload->getLoc(), candidate.level,
                   concat(formatCandidate(*candidate.level, candidate.provider),
                          parts...)};
  };
  if (std::string why; !match(candidate, call, &why))
    return give(Kind::Rejected, why);
  if (&candidate == after)
    return give(Kind::Passed, "is the overload that says 'next'");
  if (choice.level && candidate.level->getDepth() < choice.level->getDepth())
    return give(Kind::Farther, "is farther than ", choice.level->getName());
  if (choice.outcome == Outcome::Invalid)
    return give(Kind::Outranked, "accepts the call");

  const Match *own = llvm::find_if(contenders, [&](const Match &match) {
    return match.candidate == &candidate;
  });
  if (own == contenders.end())
    return give(Kind::Passed,
                "does not rank below the overload that says 'next'");
  Overload overload = candidate.overload;
  if ((candidate.level != choice.level || own->rank < choice.match->rank) &&
      decideGuard(*own, call) == false)
    return give(Kind::GuardedOut, "has the guard ",
                describeCallee(overload.getGuardAttr()),
                ", which is false for this call");
  if (own->rank != choice.match->rank) {
    if (std::any_of(contenders.begin(), own, [&](const Match &match) {
          return match.candidate->signature.isNarrowerThan(candidate.signature);
        }))
      return give(Kind::Outranked, "is less specific than another");
    if (candidate.priority == choice.match->candidate->priority)
      return give(Kind::Outranked, "has no guard, and another like it has");
    return give(Kind::Outranked, "has priority ", candidate.priority,
                ", less than ", choice.match->candidate->priority);
  }
  if (choice.outcome == Outcome::Ambiguous)
    return give(Kind::Tied,
                "ties: it is no more specific than another, and "
                "both have priority ",
                candidate.priority);
  return give(
      Kind::Chosen, "is chosen",
      choice.isGuarded ? concat(" if ", describeCallee(overload.getGuardAttr()),
                                " holds at run time")
                       : "",
      own->bindings.empty() ? "" : ", with ", formatBindings(own->bindings));
}

Resolution Selector::explain(const Call &given, const Candidate *after) {
  using Kind = Verdict::Kind;
  Choice choice = choose(given, after);
  Call call = normalize(given);
  Resolution resolution;
  resolution.outcome = choice.outcome;
  resolution.message = formatChoice(call, choice, after != nullptr);
  if (choice.outcome == Outcome::Overloaded) {
    resolution.overload = choice.match->candidate->overload;
    resolution.type = choice.match->type;
    resolution.isGuarded = choice.isGuarded;
  }

  SmallVector<Verdict> &verdicts = resolution.verdicts;
  bool breaksSignature = choice.outcome == Outcome::Invalid && !choice.level;
  auto known = levels.find(call.callee);
  for (const CandidateLevel &level : known == levels.end() || breaksSignature
                                         ? ArrayRef<CandidateLevel>()
                                         : ArrayRef(known->second)) {
    const HardwareNode &node = *level.node;
    auto add = [&](Kind kind, Location loc, const Provider *provider,
                   const Twine &text) {
      verdicts.push_back(
          {kind, loc, &node, formatCandidate(node, provider) + text.str()});
    };
    Location nowhere = UnknownLoc::get(program.getContext());
    if (!isWithin(*call.hardware, node)) {
      std::string text =
          concat("cannot be seen from ", call.hardware->getName());
      for (const Candidate *candidate : level.written)
        add(Kind::OutOfSight, candidate->overload->getLoc(), nullptr, text);
      for (const Provider *provider : level.providers)
        add(Kind::OutOfSight, nowhere, provider, text);
      continue;
    }

    ArrayRef<Match> contenders;
    if ((!choice.level || node.getDepth() >= choice.level->getDepth()) &&
        (!after || node.getDepth() <= after->level->getDepth()))
      contenders = getContenders(level, call, after);
    for (const Candidate *candidate : level.written)
      verdicts.push_back(
          getVerdict(*candidate, call, choice, contenders, after));
    // Asking may be costly, so it is done only where the search did it.
    for (const Provider *provider : level.providers) {
      if (choice.level && node.getDepth() < choice.level->getDepth())
        add(Kind::Farther, nowhere, provider,
            "is farther than " + choice.level->getName());
      else if (after && node.getDepth() > after->level->getDepth())
        add(Kind::Passed, nowhere, provider,
            "does not rank below the overload that says 'next'");
      else if (const Answer &answer = getAnswer(*provider, node, call);
               answer.candidate)
        verdicts.push_back(
            getVerdict(*answer.candidate, call, choice, contenders, after));
      else
        add(Kind::Rejected, nowhere, provider,
            (answer.isError ? "fails: " : "declines: ") + answer.reason);
    }
  }

  if (func::FuncOp function = program.lookupFunction(call.callee)) {
    if (std::string why;
        !SignaturePattern(function.getFunctionType()).accepts(call.type, &why))
      verdicts.push_back({Kind::Rejected, function.getLoc(), nullptr,
                          concat(describeCallee(call.callee), " ", why)});
    else if (choice.outcome == Outcome::Default)
      verdicts.push_back(
          {Kind::Chosen, function.getLoc(), nullptr, "its own body is chosen"});
  }
  return resolution;
}

Report kin::toReport(const Resolution &resolution, Location location) {
  Report report(location, resolution.message);
  for (const Verdict &verdict : resolution.verdicts)
    report.addNote(isa<UnknownLoc>(verdict.location) ? location
                                                     : verdict.location,
                   verdict.message);
  return report;
}
