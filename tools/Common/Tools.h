//===- Tools.h - The main function of each tool -----------------*- C++ -*-===//
//
// A tool is a function, so that a wheel can keep all of them in one library.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_TOOLS_COMMON_TOOLS_H
#define KIN_TOOLS_COMMON_TOOLS_H

extern "C" {
int kinCompileMain(int argc, char **argv);
int kinOptMain(int argc, char **argv);
int kinRunMain(int argc, char **argv);
}

#endif // KIN_TOOLS_COMMON_TOOLS_H
