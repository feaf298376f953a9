#include "polyloom/Detect/Refusal.h"

#include "polyloom/Detect/Language.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polyloom {

namespace {
struct Wording {
  const char *Name, *Message;
  /// A remedy that each Language spells differently.
  std::array<const char *, size_t(Language::Unknown) + 1> Remedies = {};
};
} // namespace

/// In the order of Refusal::Kind.
static const Wording Wordings[] = {
    {"OpaqueCall", "it calls {0}, which may have side effects"},
    {"UninlinedCall",
     "it calls {0}, which may have side effects and was not inlined",
     {"declare it inline with __attribute__((always_inline))",
      "put !dir$ forceinline before the call", "mark it #[inline(always)]"}},
    {"InlineAssembly", "it contains inline assembly, which keeps its order"},
    {"VolatileAccess", "it has a volatile access, which keeps its order"},
    {"AtomicAccess", "it has an atomic operation, which keeps its order"},
    {"StrictFloatingPoint",
     "it uses the floating-point environment, so its operations keep their "
     "order"},
    {"X87Arithmetic",
     "it computes on the x87 unit, whose rounding depends on register "
     "allocation"},
    {"UnsupportedInstruction", "it contains {0}, which is not modelled"},
    {"UnsupportedType", "it accesses memory as {0}, which is not modelled"},
    {"IrregularControlFlow", "it has {0}; use structured loops and branches"},
    {"DataDependentExit",
     "a loop ends on a condition that depends on data; if the number of "
     "iterations can be known before the loop, compute it there"},
    {"UncountableLoop",
     "the bound or step of a loop is not linear in the loop counters; if the "
     "nest "
     "does not change the bound, copy it to a local variable first"},
    {"DataDependentCheck",
     "a check that aborts or throws depends on data or is not linear"},
    {"ConditionalNest", "it runs only under a condition"},
    {"UnknownBase", "an access goes through a pointer that changes in a way "
                    "that is not modelled; index from one base pointer"},
    {"ConditionalRow", "it reads a row pointer only under a condition on data, "
                       "so its table may end before that one"},
    {"UnboundedAccess",
     "a subscript of {0} is not linear in the loop counters, and may reach "
     "another array",
     {"if the arrays never overlap, declare their pointers restrict "
      "(__restrict in C++)",
      "if the arrays never overlap, pass them as arguments that are neither "
      "pointers nor targets",
      "pass the arrays to the function as separate slices"}},
    {"ErrnoAccess", "it uses errno between math calls that set it"},
    {"AlwaysViolated", "the new loops would never run, because {0}"},
    {"DisabledByPragma",
     "a pragma or flag disables {0} for one of its loops; remove it"},
    {"ForcedReduction",
     "a pragma forces a floating-point reduction to be vectorized, and that "
     "order is kept"},
    {"FoldedConstants",
     "{0} may become constants when LLVM unrolls a loop, and would then be "
     "rounded differently"},
    {"UnfusedSum",
     "LLVM vectorizes a sum of products here, and then rounds some products "
     "and fuses others; -ffp-contract=off or =fast settles that"},
    {"SignOfZero",
     "a minimum or maximum may meet zeros of both signs, and which it gives "
     "depends on how LLVM compiles the loop"},
    {"VectorLibrary",
     "it calls {0}, whose vector version rounds differently, and the order of "
     "the loops decides which version LLVM takes"},
    {"FillsOnce", "it only fills arrays, once in a run of the program"},
    {"OtherOptions", "a loop in it comes from a function with other options"},
    {"SingleLoop", "it is a single loop, which is left to LLVM's vectorizer; "
                   "-polyloom-parallel can give it threads"},
    {"Limit", "{0}"},
    {"InternalError", "Polyloom met an internal error: {0}"},
};
static_assert(std::size(Wordings) == Refusal::InternalError + 1);

DebugLoc locationOf(const Loop &L) {
  // Only clang records it. Elsewhere the test that ends the loop is closest.
  MDNode *Id = L.getLoopID();
  if (BasicBlock *Latch = L.getLoopLatch();
      Latch && (!Id || none_of(Id->operands(), [](const MDOperand &Part) {
        return isa<DILocation>(Part);
      })))
    if (const DebugLoc &End = Latch->getTerminator()->getDebugLoc();
        End && End.getLine())
      return End;
  return L.getStartLoc();
}

StringRef Refusal::name() const { return Wordings[K].Name; }

std::string Refusal::message(const Module &M) const {
  auto [Before, After] = StringRef(Wordings[K].Message).split("{0}");
  bool HasSubject = Before != Wordings[K].Message;
  std::string Text = (Before + (HasSubject ? Subject : "") + After).str();
  const char *Remedy = Wordings[K].Remedies[size_t(languageOf(M))];
  return Remedy ? Text + "; " + Remedy : Text;
}

} // namespace polyloom
