// Code in a program's main file that is not worth the time to compile it twice.

#ifndef POLYLOOM_DETECT_COLDCODE_H
#define POLYLOOM_DETECT_COLDCODE_H

namespace llvm {
class Function;
class Loop;
class Module;
} // namespace llvm

namespace polyloom {

/// To be run before the inliner. The rest is false outside these two calls.
void noteMainFile(llvm::Module &M);
void forgetMainFile(llvm::Module &M);

/// Whether the file had calls of its exported function \p F, and all have been
/// inlined. Other files seldom call into that one.
bool isInlinedEverywhere(const llvm::Function &F);

/// Whether \p Nest runs once, in `main`, and only fills arrays with values that
/// take a few operations. Page faults take most of its time.
bool fillsOnce(const llvm::Loop &Nest);

} // namespace polyloom

#endif
