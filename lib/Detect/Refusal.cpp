#include "polyloom/Detect/Refusal.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polyloom {

namespace {
struct Wording {
  const char *Name, *Message;
};
} // namespace

/// In the order of Refusal::Kind.
static const Wording Wordings[] = {
    {"OpaqueCall", "it calls {0}, which may have side effects; let it be "
                   "inlined, or declare it __attribute__((const))"},
    {"InlineAssembly", "it contains inline assembly, which keeps its order"},
    {"VolatileAccess", "it has a volatile access, which keeps its order"},
    {"AtomicAccess", "it has an atomic operation, which keeps its order"},
    {"StrictFloatingPoint",
     "it uses the floating-point environment, so its operations keep their "
     "order; remove FENV_ACCESS or -ffp-model=strict"},
    {"X87Arithmetic",
     "it computes on the x87 unit, whose rounding depends on register "
     "allocation; use double, and -msse2 on 32-bit x86"},
    {"UnsupportedInstruction", "it contains {0}, which is not modelled"},
    {"UnsupportedType", "it accesses memory as {0}, which is not modelled"},
    {"IrregularControlFlow", "it has {0}; use structured loops and branches"},
    {"DataDependentExit",
     "a loop ends on a condition that depends on data; compute the number of "
     "iterations before the loop"},
    {"UncountableLoop",
     "the bound or step of a loop is not linear in the loop counters; use a "
     "constant step, and a bound that the nest does not change"},
    {"DataDependentCheck",
     "a check that aborts or throws depends on data or is not linear; check "
     "once before the nest"},
    {"ConditionalNest", "it runs only under a condition"},
    {"UnknownBase", "an access goes through a pointer that changes in a way "
                    "that is not modelled; index from one base pointer"},
    {"UnboundedAccess",
     "a subscript of {0} is not linear in the loop counters, and may reach "
     "another array; declare the pointers restrict"},
    {"ErrnoAccess", "it uses errno between math calls that set it"},
    {"AlwaysViolated", "the new loops would never run, because {0}"},
    {"DisabledByPragma",
     "a pragma or flag disables {0} for one of its loops; remove it"},
    {"ForcedReduction",
     "a pragma forces a floating-point reduction to be vectorized, and that "
     "order is kept; remove the pragma"},
    {"Limit", "{0}"},
};
static_assert(std::size(Wordings) == Refusal::Limit + 1);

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

std::string Refusal::message() const {
  return formatv(false, Wordings[K].Message, Subject).str();
}

} // namespace polyloom
