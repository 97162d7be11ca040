//===- InputScreen.h - Keeps unsafe documents from the server ---*- C++ -*-===//

#ifndef KIN_TOOLS_KIN_LSP_SERVER_INPUTSCREEN_H
#define KIN_TOOLS_KIN_LSP_SERVER_INPUTSCREEN_H

namespace mlir::kin {

/// Upstream's server parses whatever `stdin` brings, and has no hook before
/// that. So this replaces `stdin` with a stream that leaves out each document
/// that is nested too deeply, and tells the client why.
void screenStandardInput();

} // namespace mlir::kin

#endif // KIN_TOOLS_KIN_LSP_SERVER_INPUTSCREEN_H
