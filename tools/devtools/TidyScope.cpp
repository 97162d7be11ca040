//===- TidyScope.cpp - Keeps clang-tidy out of system headers -------------===//
//
// Many checks walk the whole translation unit, only for their findings in
// upstream's headers to be dropped. That, and compiling the bodies of those
// headers' functions, is most of clang-tidy's time.
//
//===----------------------------------------------------------------------===//

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

static bool isOwn(const Decl *decl) {
  const SourceManager &sources = decl->getASTContext().getSourceManager();
  return decl->getLocation().isValid() &&
         !sources.isInSystemHeader(decl->getLocation());
}

namespace {
struct ScopeConsumer : ASTConsumer {
  /// Generated code may be the only user of a source's static function.
  bool shouldSkipFunctionBody(Decl *decl) override {
    const SourceManager &sources = decl->getASTContext().getSourceManager();
    return !isOwn(decl) &&
           !sources.getFilename(decl->getLocation()).ends_with(".cpp.inc");
  }

  void HandleTranslationUnit(ASTContext &context) override {
    std::vector<Decl *> own;
    for (Decl *decl : context.getTranslationUnitDecl()->noload_decls())
      if (isOwn(decl))
        own.push_back(decl);
    context.setTraversalScope(own);
  }
};

struct ScopeAction : PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef) override {
    compiler.getFrontendOpts().SkipFunctionBodies = true;
    return std::make_unique<ScopeConsumer>();
  }
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};
} // namespace

static FrontendPluginRegistry::Add<ScopeAction>
    registration("tidy-scope", "Skips the declarations of system headers");
