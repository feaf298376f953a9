#include "RowLengths.h"

#include "polyloom/Detect/Language.h"
#include "polyloom/Support/Versions.h"

using namespace llvm;

namespace polyloom {

/// The values of \p R from which it is computed, without further loads, whether
/// a loop is left.
static SetVector<Value *> inputsOfExits(const Region &R) {
  SetVector<Value *> Inputs;
  for (BasicBlock *BB : R.blocks())
    if (auto *Branch = dyn_cast<BranchInst>(BB->getTerminator());
        Branch && R.loopOf(BB) && R.loopOf(BB)->isLoopExiting(BB))
      Inputs.insert(Branch->getCondition());
  for (size_t Next = 0; Next != Inputs.size(); ++Next)
    if (Value *V = Inputs[Next]; R.defines(V) && !isa<LoadInst>(V))
      insertAll(Inputs, cast<Instruction>(V)->operand_values());
  return Inputs;
}

static int64_t stepOf(const Polynomial &Slot) {
  return Slot.termsWith(Symbols::isVariant).content();
}

void findRowLengths(isl::ctx Ctx, const Region &R, BatchAAResults &AA,
                    Hints &H) {
  H.RowLengths.clear();
  if (languageOf(*R.exit()->getModule()) != Language::Rust)
    return;
  Scop Scratch(Ctx);
  InvariantTable Invariants(Scratch, R, AA, H);
  Symbols Syms(R, Invariants, H);
  SetVector<Value *> Inputs = inputsOfExits(R);
  using Entry = std::pair<LoadInst *, Polynomial>;
  std::vector<Entry> Lengths, Pointers;
  for (Instruction *I : R.instructions()) {
    bool IsLength = I->getType()->isIntegerTy() && Inputs.contains(I);
    if (!isa<LoadInst>(I) || H.Varying.contains(I) ||
        !(IsLength || I->getType()->isPointerTy()))
      continue;
    Polynomial Slot =
        Syms.evaluate(I->getOperand(0), R.loopOf(I->getParent())).P;
    if (!Symbols::isInvariant(Slot) && !Syms.hasData(Slot))
      (IsLength ? Lengths : Pointers).push_back({cast<LoadInst>(I), Slot});
  }
  erase_if(Lengths, [&](const Entry &Length) {
    return none_of(Pointers, [&](const Entry &Pointer) {
      return (Length.second - Pointer.second).asConstant().has_value();
    });
  });

  for (const Entry &Length : Lengths) {
    int64_t Step = stepOf(Length.second);
    auto IsSameField = [&](const Entry &Other) {
      Polynomial Gap = Other.second - Length.second;
      return Other.first->getType() == Length.first->getType() &&
             !Gap.anyAtom([&](unsigned Id) { return Syms.isPointer(Id); }) &&
             Gap.content() % Step == 0;
    };
    LoadInst *First = find_if(Lengths, IsSameField)->first;
    H.RowLengths[Length.first] = First;
  }
}

void spanRowLengths(Scop &S, const Region &R, Symbols &Syms, AffineForms &Forms,
                    const Domains &Doms) {
  // The slots of one column may bring another into use.
  auto IsOpen = [&](const InvariantTable::Hoisted &H) {
    return S.Invariants[H.Id].K == Invariant::Column &&
           !S.Invariants[H.Id].Slots;
  };
  for (;;) {
    std::vector<InvariantTable::Hoisted> InUse = Syms.Invariants.hoisted();
    auto Open = find_if(InUse, IsOpen);
    if (Open == InUse.end())
      return;
    Instruction *Load = Open->Origins[0];
    const Execution *When = Doms.of(Load->getParent());
    Polynomial Offset =
        Syms.evaluate(Load->getOperand(0), R.loopOf(Load->getParent())).P;
    Offset -= Polynomial::atom(S.Invariants[Open->Id].Operands[0]);
    if (!When || !Forms.isTame(Offset) || Symbols::isInvariant(Offset))
      throw Retry{Load};
    isl::set Slots =
        relationOf(When->Domain, {Forms.function(Offset, When->Domain)})
            .range();
    Invariant &Column = S.Invariants[Open->Id];
    Column.Slots = {lowestOf(Slots, 0).coalesce(),
                    highestOf(Slots, 0).coalesce()};
    Column.Step = std::abs(stepOf(Offset));
  }
}

/// Whether \p Context says more about the parameters before \p Stage than its
/// constraints on those alone do.
static bool leansOnLater(const Scop &S, const isl::set &Context,
                         unsigned Stage) {
  isl::set Implied = Context, Stated = Context;
  for (const std::string &Name : parametersOf(Context)) {
    if (S.stageOf(ArrayRef(Name)) < Stage)
      continue;
    Implied = Implied.project_out_param(Name);
    int Position =
        isl_set_find_dim_by_name(Stated.get(), isl_dim_param, Name.c_str());
    Stated = isl::manage(isl_set_drop_constraints_involving_dims(
        Stated.release(), isl_dim_param, Position, 1));
  }
  return !Stated.is_subset(Implied);
}

void checkRowLengthStages(const Scop &S, const InvariantTable &Invariants) {
  for (const InvariantTable::Hoisted &H : Invariants.hoisted())
    if (const Invariant &I = S.Invariants[H.Id];
        I.Slots && (S.stageOf(parametersOf(I.Slots->Low)) >= I.Stage ||
                    S.stageOf(parametersOf(I.Slots->High)) >= I.Stage ||
                    leansOnLater(S, S.Context, I.Stage)))
      throw Retry{H.Origins[0]};
}

} // namespace polyloom
