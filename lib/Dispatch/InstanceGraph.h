//===- InstanceGraph.h - What calls what, on which hardware -----*- C++ -*-===//
//
// This is monomorphization, by hardware as well as by type. Hardware flows down
// from the public functions. Each site that is met chooses an overload, whose
// instance is then explored in turn:
//
//   func @main: dispatch @f(f32)            @main on cpu
//               dispatch @f(f32) on dpu       |- @f(T = f32) on cpu
//   overload @f on generic (T): call @g       |    `- @g on cpu
//   func @g                                   `- @f(T = f32) on dpu
//                                                  `- @g on dpu
//
// The graph records the outcome, errors included, and changes no IR. Resolve
// then makes a function of each instance, and offload only reads the graph.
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
  /// Public functions run on `hardware`. For offload, every loop and linalg op
  /// is a site, and so are the uses of `offloaded`, even if they have no
  /// overload.
  InstanceGraph(Program &program, const HardwareNode &hardware,
                std::optional<ArrayRef<OperationName>> offloaded = {});

  /// Forgets every instance, so that the module's bodies may be changed. The
  /// providers' answers are kept.
  void clear();

  Program &getProgram() const { return program; }
  Selector &getSelector() { return selector; }
  BodyScanner &getScanner() { return scanner; }
  const HardwareNode &getHardware() const { return hardware; }

  /// The instances that exist whoever calls them, in the module's order.
  SmallVector<Instance *> getRoots();
  /// Finds everything beneath `instance`.
  void explore(Instance &instance);
  /// Every explored instance. Callees come first, and each component together.
  ArrayRef<Instance *> getExplored() const { return explored; }
  /// The first instance whose types grew past the limit, if any did.
  const Instance *getRunaway() const { return runaway; }

  /// Where offload would like to put a site, in place of where it is.
  struct Trial {
    /// Its `on`.
    const HardwareNode *placement = nullptr;
    bool isPlacedWhileGuarded = false;
    /// The hardware of the region around it.
    const HardwareNode *around = nullptr;
  };

  /// What `site` would become. The target is not explored. In ResolveSite.cpp.
  Edge resolveSite(Instance &from, const Site &site, Trial trial);
  Edge resolveSite(Instance &from, const Site &site) {
    return resolveSite(from, site, {nullptr, false, nullptr});
  }

  /// The name that `instance` has, unless it takes its source's place.
  std::string getName(const Instance &instance);

private:
  const HardwareNode *lookupHardware(HardwareAttr name) const;
  const HardwareNode *getPinnedHardwareOr(Operation *op,
                                          const HardwareNode *other) const;
  Instance *add(Instance instance, Instance *caller, Operation *call);
  Instance *intern(Instance instance, Instance *caller, Operation *call);
  Instance *getFixed(Operation *op, Instance *caller, Operation *call);
  Instance *getOwnBody(func::FuncOp function, const HardwareNode &where,
                       Instance *caller, Operation *call);
  Instance *getExport(func::FuncOp function);
  Instance *getThunk(const Edge &edge, Instance &caller, Operation *call);
  void scanBody(Instance &instance);
  void substituteTypes(Instance &instance);
  void checkBody(Instance &instance);
  /// How deep a type nests, and how many parts it has when it is printed.
  struct TypeExtent {
    unsigned depth = 0;
    uint64_t numParts = 0;
  };
  TypeExtent measureType(Type type);

  const HardwareNode *getPlacement(const Instance &from, Edge &edge);
  void resolveRegion(Edge &edge);
  std::optional<Report> placeByOperands(Edge &edge);
  bool resolveWithoutSearch(Instance &from, Edge &edge);
  void bindChoice(Instance &from, Edge &edge, Operation *op);
  void bindTarget(Instance &from, Edge &edge, Operation *op);
  std::optional<Report> checkHardware(const HardwareNode *caller,
                                      const Edge &edge,
                                      const HardwareNode &where, Location loc);
  std::optional<Report> chooseOverload(Edge &edge, Location loc);
  Instance *getTarget(Instance &from, const Edge &edge, Operation *op);
  Instance *getGuarded(Instance &from, const Edge &edge, Operation *op);
  void bindInGuard(Instance &from, Edge &edge, const Call &guarded,
                   Operation *op);

  Program &program;
  const HardwareNode &hardware;
  Selector selector;
  BodyScanner scanner;
  Specializations specializations;
  NameMangler mangler;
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
  /// The overloads and providers whose types have grown past the limit.
  DenseSet<const void *> growing;
  /// How many of each provider's instances the current chain of calls holds.
  DenseMap<const Provider *, unsigned> providerDepths;
  DenseMap<Type, TypeExtent> extents;
  DenseMap<std::tuple<Attribute, Type, Attribute>, std::optional<std::string>>
      plainOpErrors;
};

} // namespace mlir::kin

#endif // KIN_DISPATCH_INSTANCEGRAPH_H
