// Remarks are what the plugin tells users.

#ifndef POLYLOOM_PLUGIN_REMARKS_H
#define POLYLOOM_PLUGIN_REMARKS_H

#include "polyloom/Detect/Detect.h"
#include "polyloom/Plan/Plan.h"

#include <deque>

namespace polyloom {

class Ast;

/// Collects the remarks of one function, so that each source nest gets one
/// verdict however many copies of it LLVM has made.
class Remarks {
public:
  explicit Remarks(llvm::Function &F) : F(F) {}
  /// Whether anybody sees the remarks about misses, or the notes.
  static bool showsMisses(llvm::LLVMContext &Context);
  static bool showsNotes(llvm::LLVMContext &Context);

  /// \p Reasons are those of the Dispatcher for the processor of \p Order.
  void optimized(const Scop &S, const Decision &Order,
                 llvm::ArrayRef<std::string> Reasons);
  void missed(const llvm::DebugLoc &Loc, llvm::StringRef Name,
              const std::string &Why);
  void missed(const Miss &M);
  /// Is emitted whatever becomes of the nest on the CPU.
  void notOffloaded(const llvm::DebugLoc &Loc, const std::string &Why);
  void note(const llvm::DebugLoc &Loc, llvm::StringRef Name,
            const std::string &Text);
  /// Adds the details of the nest that was just optimized.
  void explain(const Scop &S, const Decision &Order, const std::list<Ast> &Code,
               llvm::ArrayRef<std::string> Reasons);
  /// Why the nest that begins at \p Loc was left alone, if it was.
  std::optional<std::string> causeAt(const llvm::DebugLoc &Loc) const;
  /// Emits them all. Unless \p IsFinal, a link may yet optimize the misses.
  void flush(bool IsFinal);

private:
  struct Entry {
    enum Kind { Optimized, Missed, Note, NotOffloaded };
    Kind K;
    llvm::DebugLoc Loc;
    llvm::StringRef Name;
    std::string Text;
    /// Keys and values that only the optimization record has.
    std::vector<std::pair<llvm::StringRef, std::string>> Details;
    /// Where the nest of a miss begins.
    llvm::DebugLoc Nest;
  };
  llvm::Function &F;
  std::vector<Entry> Entries;
  /// The loops of all optimized Scops.
  std::vector<llvm::DebugLoc> Covered;
};

/// \p Loc, or the place in the user's code that it was inlined into if it lies
/// in a library's header.
llvm::DebugLoc userLocation(llvm::DebugLoc Loc);

/// The name of \p F as its source has it, without parameters.
std::string readableName(const llvm::Function &F);

/// Whether the function lists of \p Opts admit \p F.
bool admits(const Options &Opts, const llvm::Function &F);

/// The sizes at which \p Test fails, as C.
std::string sizesOf(const Scop &S, const SizeTest &Test);

/// How messages at run time name the nest at \p Loc in \p F.
std::string nestName(const llvm::DebugLoc &Loc, const llvm::Function &F);

} // namespace polyloom

#endif
