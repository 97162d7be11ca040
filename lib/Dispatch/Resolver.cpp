//===- Resolver.cpp - Asks what a call would choose -----------------------===//

#include "kin/Dispatch/Resolver.h"

#include "Dispatch/PlainOp.h"
#include "Dispatch/Spellings.h"

using namespace mlir;
using namespace mlir::kin;

namespace {
/// The public face of the selector that the passes use.
class ProgramResolver : public Resolver {
public:
  explicit ProgramResolver(std::unique_ptr<Program> loaded)
      : program(std::move(loaded)), selector(*program) {}

  const HardwareTree &getHardwareTree() const override {
    return program->getHardware().getTree();
  }

  Resolution lookup(const Call &call, Overload after) override {
    const Candidate *candidate = after ? selector.getCandidate(after) : nullptr;
    assert((!after || candidate) && "the overload is not this resolver's");
    if (!isa<OpNameAttr>(call.callee) || !isOnIndex(call.type))
      return selector.explain(call, candidate);
    Resolution resolution;
    resolution.outcome = Outcome::Default;
    resolution.message = formatCall(call) + " is never dispatched";
    return resolution;
  }

  std::optional<Spelling> findPattern(Operation *op,
                                      const HardwareNode &hardware) override {
    SpellingScope scope{selector, *program, {&hardware}};
    AttributeFilter attributes;
    for (func::FuncOp pattern : findPatterns(*program, selector))
      if (auto spelling = findSpelling(pattern, op, scope, attributes)) {
        spelling->call.hardware = &hardware;
        return spelling;
      }
    return std::nullopt;
  }

private:
  std::unique_ptr<Program> program;
  Selector selector;
};
} // namespace

Resolver::~Resolver() = default;

std::unique_ptr<Resolver> Resolver::create(ModuleOp module,
                                           ArrayRef<std::string> libraries) {
  std::unique_ptr<Program> program = Program::load(module, libraries);
  if (!program)
    return nullptr;
  return std::make_unique<ProgramResolver>(std::move(program));
}
