// The source language of a module, as its front end has signed it.

#ifndef POLYLOOM_DETECT_LANGUAGE_H
#define POLYLOOM_DETECT_LANGUAGE_H

namespace llvm {
class Module;
} // namespace llvm

namespace polyloom {

/// C stands for all of clang's languages.
enum class Language { C, Fortran, Rust, Unknown };

Language languageOf(const llvm::Module &M);

} // namespace polyloom

#endif
