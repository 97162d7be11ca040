//===- ResolverTest.cpp - Resolver::lookup --------------------------------===//

#include "../Unit/Test.h"

#include "kin/Dispatch/Resolver.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::test;

static SmallVector<Verdict::Kind> getKinds(const Resolution &resolution) {
  return llvm::map_to_vector(
      resolution.verdicts, [](const Verdict &verdict) { return verdict.kind; });
}

static void lookupGivesReasonsAndChangesNothing() {
  using Kind = Verdict::Kind;
  Session session;
  auto module = session.parse(R"(
    kin.target npu extends dpu
    kin.function @f
    kin.overload @f on cuda (%x: f32) { kin.return }
    kin.overload @f on dpu (%x: i32) { kin.return }
    kin.overload @f on gpu (%x: !kin.var<T>) where T: float { kin.return }
    kin.overload @f on gpu (%x: !kin.var<T>) { kin.return }
    kin.overload @f on generic (%x: f32) { kin.return }
    kin.overload "arith.addi" on generic (%a: !kin.var<T>, %b: !kin.var<T>) -> !kin.var<T> {
      kin.return %a : !kin.var<T>
    })");
  std::string before = print(*module);
  auto overloads = llvm::to_vector(module->getOps<Overload>());
  std::unique_ptr<Resolver> resolver = Resolver::create(*module);
  Builder builder(&session.context);
  Call call{FlatSymbolRefAttr::get(&session.context, "f"),
            resolver->getHardwareTree().lookup("npu"),
            builder.getFunctionType(builder.getF32Type(), {}), nullptr};

  Resolution first = resolver->lookup(call);
  expect(first.succeeded() && first.overload == overloads[2] &&
         first.type == call.type);
  expect(getKinds(first) == SmallVector{Kind::OutOfSight, Kind::Rejected,
                                        Kind::Chosen, Kind::Outranked,
                                        Kind::Farther});
  expect(first.verdicts[1].location == overloads[1].getLoc());
  expectContains(first.message, "searched npu, dpu, gpu");
  expect(resolver->lookup(call, first.overload).overload == overloads[3]);
  expect(resolver->lookup(call, overloads[4]).outcome == Outcome::NoMatch);

  call.callee = OpNameAttr::get(&session.context, "arith.addi");
  for (Type type : {Type(builder.getI8Type()), Type(builder.getIndexType())}) {
    call.type = builder.getFunctionType({type, type}, type);
    expect(resolver->lookup(call).outcome ==
           (type.isIndex() ? Outcome::Default : Outcome::Overloaded));
  }
  expect(print(*module) == before && session.diagnostics.empty());
}

static void wrongInputGivesNoResolver() {
  Session session;
  auto module = session.parse("kin.target npu extends nothing");
  expect(!Resolver::create(*module));
  expectContains(session.diagnostics, "unknown hardware 'nothing'");
}

void test::testResolver() {
  lookupGivesReasonsAndChangesNothing();
  wrongInputGivesNoResolver();
}
