//===- InstanceGraph.h - What calls what, on which hardware -----*- C++ -*-===//
//
// Hardware flows down from the public functions, and each call that is met is
// dispatched. The graph records the outcome, errors included, and changes no
// IR: resolve then makes it real, and offload only reads it.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_DISPATCH_INSTANCEGRAPH_H
#define KIN_DISPATCH_INSTANCEGRAPH_H

#include "Dispatch/Instance.h"
#include "Dispatch/Naming.h"
#include "Dispatch/Specializations.h"

namespace mlir::kin {

class InstanceGraph {
public:
  /// Public functions run on `hardware`. Uses of `extraOps` are sites even if
  /// they have no overload.
  InstanceGraph(Program &program, const HardwareNode &hardware,
                ArrayRef<OperationName> extraOps = {});

  Program &getProgram() const { return program; }
  Selector &getSelector() { return selector; }
  Scanner &getScanner() { return scanner; }
  const HardwareNode &getHardware() const { return hardware; }

  /// The instances that exist whoever calls them, in the module's order.
  SmallVector<Instance *> getRoots();
  /// Finds everything beneath `instance`.
  void explore(Instance &instance);
  /// Every explored instance. Callees come first, and each component together.
  ArrayRef<Instance *> getExplored() const { return explored; }
  /// The first instance whose types grew past the limit, if any did.
  const Instance *getRunaway() const { return runaway; }

  /// What `site` would become, with `on placement` if that is given. The target
  /// is not explored. In Connect.cpp.
  Edge connect(Instance &from, const Site &site,
               const HardwareNode *placement = nullptr);

  /// The name that `instance` has, unless it takes its source's place.
  std::string getName(const Instance &instance);

private:
  const HardwareNode *lookupPlace(HardwareAttr name) const;
  const HardwareNode *getPinOr(Operation *op, const HardwareNode *other) const;
  Instance *intern(Instance instance, Instance *caller, Operation *call);
  Instance *getFixed(Operation *op, Instance *caller, Operation *call);
  Instance *getOwnBody(Operation *function, const HardwareNode &where,
                       Instance *caller, Operation *call);
  Instance *getExport(Operation *function);
  Instance *getForwarder(const Edge &edge, Instance &caller, Operation *call);
  void prepare(Instance &instance);
  void specialize(Instance &instance);
  void checkBody(Instance &instance);
  /// How deep a type nests, and how many parts it has when it is printed.
  struct TypeExtent {
    unsigned depth = 0;
    uint64_t numParts = 0;
  };
  TypeExtent measure(Type type);

  const HardwareNode *getPlacement(const Instance &from, Operation *op);
  std::optional<Report> followArrays(Edge &edge);
  bool settle(Instance &from, Edge &edge);
  void dispatch(Instance &from, Edge &edge, Operation *op);
  std::optional<Report> checkHardware(const HardwareNode *caller,
                                      const Edge &edge,
                                      const HardwareNode &where, Location loc);
  std::optional<Report> choose(const Instance &from, Edge &edge, Location loc);
  Instance *getTarget(Instance &from, const Edge &edge, Operation *op);

  Program &program;
  const HardwareNode &hardware;
  Selector selector;
  Scanner scanner;
  Specializations specializations;
  Namer namer;
  /// Holds the copies of generic overloads.
  OwningOpRef<ModuleOp> scratch;
  /// The types of the functions that earlier runs made.
  DenseSet<Type> resolvedTypes;

  std::deque<Instance> instances;
  DenseMap<std::tuple<const void *, const HardwareNode *, Type, Attribute>,
           Instance *>
      instancesByKey;
  std::vector<Instance *> explored;
  unsigned numStarted = 0;
  const Instance *runaway = nullptr;
  /// The overloads and providers that have been caught at it.
  DenseSet<const void *> growing;
  /// How many of each provider's instances the current chain of calls holds.
  DenseMap<const Provider *, unsigned> providerDepths;
  DenseMap<Type, TypeExtent> extents;
  DenseMap<std::tuple<Attribute, Type, Attribute>, std::optional<std::string>>
      plainOpErrors;
};

} // namespace mlir::kin

#endif // KIN_DISPATCH_INSTANCEGRAPH_H
