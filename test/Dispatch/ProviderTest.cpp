//===- ProviderTest.cpp - Providers in resolve and offload ----------------===//

#include "../Unit/Test.h"

#include "kin/Dispatch/Provider.h"
#include "kin/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::test;

namespace {
using Callback = std::function<Offer(const Call &)>;

struct CallbackProvider : Provider {
  CallbackProvider(StringRef callee, StringRef hardware, Callback callback)
      : Provider("test", callee, hardware), callback(std::move(callback)) {}
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, vector::VectorDialect>();
  }
  Offer provide(const Call &call) const override { return callback(call); }

  Callback callback;
};
} // namespace

static LogicalResult add(Session &session, StringRef callee, StringRef hardware,
                         Callback callback) {
  return addProvider(&session.context,
                     std::make_unique<CallbackProvider>(callee, hardware,
                                                        std::move(callback)));
}

static Offer accept(const Call &call, StringRef source) {
  return Offer::accept(parseSourceString<ModuleOp>(
      source, {call.type.getContext(), /*verifyAfterParse=*/false}));
}

static Callback always(StringRef source) {
  return [=](const Call &call) { return accept(call, source); };
}

static LogicalResult resolve(Session &session, ModuleOp module,
                             StringRef hardware) {
  ResolvePassOptions options;
  options.hardware = hardware;
  return session.run(module, createResolvePass(options));
}

static void seesTheCallOnce() {
  Session session;
  SmallVector<std::string> questions;
  expect(succeeded(add(session, "arith.cmpf", "gpu", [&](const Call &call) {
    questions.push_back(llvm::formatv("{0} {1} {2}", call.hardware->getName(),
                                      Type(call.type),
                                      Attribute(call.attributes)));
    int64_t predicate =
        call.attributes.getAs<IntegerAttr>("predicate").getInt();
    if (predicate == 4)
      return Offer::decline("not less");
    return accept(call, llvm::formatv(R"(
      kin.overload "arith.cmpf" on gpu (%a: f32, %b: f32) -> i1 = @helper
      func.func @helper(%a: f32, %b: f32) -> i1 {{
        %r = arith.constant {{test.predicate = {0}} true
        return %r : i1
      })",
                                      predicate)
                            .str());
  })));
  StringRef source = R"(
    func.func @helper(%x: f32) {
      %0 = arith.cmpf oeq, %x, %x : f32
      %1 = arith.cmpf oeq, %x, %x fastmath<fast> : f32
      %2 = arith.cmpf ogt, %x, %x : f32
      %3 = arith.cmpf olt, %x, %x : f32
      return
    })";

  auto elsewhere = session.parse(source);
  expect(succeeded(resolve(session, *elsewhere, "cpu")));
  expect(questions.empty() &&
         print(*elsewhere) == print(*session.parse(source)));

  auto module = session.parse(source);
  expect(succeeded(resolve(session, *module, "dpu")));
  expect(questions.size() == 3);
  expect(questions[0] == "dpu (f32, f32) -> i1 {predicate = 1 : i64}");
  std::string text = print(*module);
  expect(StringRef(text).count("func.func private @arith_cmpf_dpu") == 2);
  expect(StringRef(text).count("func.func @") == 1);
  expectContains(text, "test.predicate = 1");
  expectContains(text, "test.predicate = 2");
  expectContains(text, "arith.cmpf olt");
}

static void competesLikeAnyCandidate() {
  Session session;
  expect(succeeded(add(session, "@f", "gpu", always(R"(
    kin.function @f
    kin.overload @f on gpu (%x: !kin.var<T>) where T: float {
      %provided = arith.constant 11 : i8
      kin.dispatch next @f(%x) : (!kin.var<T>) -> ()
      kin.return
    })"))));
  auto resolveWith = [&](StringRef rival) {
    auto module = session.parse(llvm::formatv(R"(
      kin.function @f
      kin.overload @f on {0} {{
        %written = arith.constant 22 : i8
        kin.return
      }
      func.func @main(%x: f32) {{
        kin.dispatch @f(%x) : (f32) -> ()
        return
      })",
                                              rival)
                                    .str());
    if (failed(resolve(session, *module, "dpu")))
      return "error";
    return StringRef(print(*module)).contains("constant 11") ? "provider"
                                                             : "written";
  };
  for (auto [rival, winner] :
       std::initializer_list<std::pair<StringRef, StringRef>>{
           {"dpu (%x: !kin.var<T>)", "written"},
           {"gpu (%x: f32)", "written"},
           {"gpu (%x: !kin.var<T>) where T: float priority 1", "written"},
           {"gpu (%x: !kin.var<T>) where T: float", "error"},
           {"gpu (%x: !kin.var<T>)", "provider"},
           {"generic (%x: f32)", "provider"}})
    expectContains(resolveWith(rival), winner);
  expectContains(session.diagnostics, "provider 'test' on gpu ties");
}

static void failuresAreExplained() {
  auto check = [](Callback callback, StringRef message) {
    Session session;
    expect(succeeded(add(session, "@f", "cpu", std::move(callback))));
    auto module = session.parse(R"(
      kin.function @f
      func.func @main() {
        kin.dispatch @f() : () -> ()
        return
      })");
    expect(failed(resolve(session, *module, "cpu")));
    expectContains(session.diagnostics, message);
  };
  check([](const Call &) { return Offer::decline("too small"); },
        "no overload of @f accepts () -> (); searched cpu, generic\n"
        "provider 'test' on cpu declines: too small");
  check([](const Call &) { return Offer::fail("broken"); },
        "failed in a provider; searched cpu\n"
        "provider 'test' on cpu fails: broken");
  check(
      always("kin.function @f kin.overload @f on cpu (%x: i1) { kin.return }"),
      "provider 'test' on cpu takes 1 argument, not 0");
  check(always("kin.function @f kin.overload @f on gpu () { kin.return }"),
        "must hold one overload, of @f on cpu");
  check(always("kin.overload @f on cpu () { kin.return }"),
        "its module is invalid: unknown function @f");
  check(always(R"(kin.function @f
                  kin.overload @f on cpu () {
                    kin.dispatch @f() on nowhere : () -> ()
                    kin.return
                  })"),
        "its module is invalid: unknown hardware 'nowhere'");
  check(
      [](const Call &call) {
        auto step = call.attributes.getAs<IntegerAttr>("step");
        return accept(call, llvm::formatv(R"(
          kin.function @f
          kin.overload @f on cpu () {{
            kin.dispatch @f() {{step = {0}} : () -> ()
            kin.return
          })",
                                          step ? step.getInt() + 1 : 0)
                                .str());
      },
      "past depth 1000");
}

static void wrongProvidersAreRefused() {
  Session session;
  expect(succeeded(add(session, "@f", "cpu", nullptr)));
  expect(failed(add(session, "@f", "CPU", nullptr)));
  expect(failed(add(session, "f", "cpu", nullptr)));
  expect(failed(add(session, "arith.constant", "cpu", nullptr)));
  expect(failed(add(session, "math.sine", "cpu", nullptr)));
  expectContains(session.diagnostics, "already serves @f on cpu");
  expectContains(session.diagnostics, "such as '@f' or 'math.sin', not 'f'");
  expectContains(session.diagnostics, "cannot be overloaded: it is a constant");
  expectContains(session.diagnostics, "did you mean \"math.sin\"?");
}

static void offloadReachesProvidedBodies() {
  Session session;
  unsigned numQuestions = 0;
  expect(succeeded(add(session, "@f", "generic", [&](const Call &call) {
    ++numQuestions;
    return accept(call, R"(
      kin.function @f
      kin.function @g
      kin.overload @f on generic () = @helper
      func.func private @helper() {
        kin.dispatch @g() : () -> ()
        return
      })");
  })));
  auto module = session.parse(R"(
    kin.function @f
    kin.function @g
    kin.overload @g on dpu () { kin.return }
    func.func @main() {
      kin.dispatch @f() : () -> ()
      return
    })");
  expect(succeeded(session.run(*module, createOffloadPass())));
  unsigned afterOffload = numQuestions;
  module = session.parse(print(*module));
  expect(succeeded(resolve(session, *module, "cpu")));
  expect(numQuestions == afterOffload);
  expectContains(print(*module), "call @g_dpu_");
}

void test::testProviders() {
  seesTheCallOnce();
  competesLikeAnyCandidate();
  failuresAreExplained();
  wrongProvidersAreRefused();
  offloadReachesProvidedBodies();
}
