#include "polyloom/Emit/Instance.h"

#include "Fields.h"
#include "History.h"
#include "polyloom/Model/AnyZero.h"
#include "polyloom/Model/Operands.h"
#include "polyloom/Support/Versions.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polyloom {

Instance::Instance(Values &V, Memory &Mem, const Statement &Stmt, Point First,
                   unsigned Lanes, const BodyPlan::Part *Plan)
    : V(V), B(V.B), Mem(Mem), Stmt(Stmt), First(std::move(First)), Lanes(Lanes),
      Plan(Plan),
      Across(Plan ? ArrayRef(Plan->In.Across) : ArrayRef<int64_t>()),
      IsSkipped(Plan ? Plan->IsSkipped : Mem.isTouchedBy(Stmt)),
      Known(Stmt.Nodes.size()) {}

Point Instance::lane(unsigned Index) const {
  Point P = First;
  for (auto [Iterator, Step] : zip(P.At, Across))
    Iterator = B.plus(Iterator, Step * Index);
  if (!P.Lanes.empty())
    P.Lanes.back() += Index;
  return P;
}

Iterators Instance::vectorIterators() {
  Iterators At = First.At;
  for (auto [Iterator, Step] : zip(At, Across))
    if (Step && Lanes > 1)
      Iterator =
          B.plus(Iterator, B.times(B.CreateStepVector(FixedVectorType::get(
                                       B.getInt64Ty(), Lanes)),
                                   Step));
  return At;
}

/// Which lanes lie in \p Set. Each face of a convex one is placed among the
/// lanes by scalars, so that the vectors compared are no wider than the data.
Value *Instance::lanesIn(const isl::set &Set) {
  constexpr int64_t MaxSlope = 64;
  if (Lanes == 1 || Set.n_basic_set() != 1 || Set.involves_locals())
    return V.contains(Set, vectorIterators());
  Type *Narrow =
      B.getIntNTy(std::clamp(Stmt.Write.Ty->getScalarSizeInBits(), 16U, 64U));
  Value *All = B.getTrue();
  for (const Constraint &C : constraintsOf(disjunctsOf(Set)[0])) {
    int64_t Slope = 0;
    for (auto [Dim, Step] : enumerate(Across))
      Slope += Step * coefficientOf(C.Value, isl_dim_in, Dim);
    Value *Slack = V.affine(
        C.Value, std::abs(Slope) > MaxSlope ? vectorIterators() : First.At);
    if (Slope && std::abs(Slope) <= MaxSlope) {
      int64_t Reach = std::abs(Slope) * Lanes;
      Slack = B.most(B.least(Slack, B.index(Reach)), B.index(-Reach));
      Type *Wide = FixedVectorType::get(Narrow, Lanes);
      Slack = B.CreateAdd(widened(B.CreateTrunc(Slack, Narrow)),
                          B.CreateMul(B.CreateStepVector(Wide),
                                      ConstantInt::getSigned(Wide, Slope)));
    }
    All = B.both(All, C.IsEquality ? B.CreateIsNull(Slack)
                                   : B.CreateIsNotNeg(Slack));
  }
  return All;
}

Value *Instance::widened(Value *Narrow) {
  return Lanes == 1 || Narrow->getType()->isVectorTy()
             ? Narrow
             : B.CreateVectorSplat(Lanes, Narrow);
}

Value *Instance::laneMask(unsigned Index) {
  return Mask ? B.CreateExtractElement(Mask, Index) : nullptr;
}

/// What tables add to the address in one lane. To look that up again is cheaper
/// than to take it out of a vector.
Value *Instance::entriesOf(const Access &A, unsigned Lane) {
  unsigned Root = A.Address.value();
  if (Lanes > 1 && !Mask)
    return Instance(V, Mem, Stmt, lane(Lane)).evaluate(Root);
  Value *All = evaluate(Root);
  return All->getType()->isVectorTy() ? B.CreateExtractElement(All, Lane) : All;
}

Value *Instance::address(const Access &A, unsigned Lane, Value *Active) {
  if (A.Address && !A.Unknown)
    return evaluate(*A.Address);
  return Mem.address(A, Lane ? lane(Lane) : First, Active,
                     A.Address ? entriesOf(A, Lane) : nullptr);
}

Value *Instance::load(const Access &A, const BodyPlan::Transfer *How) {
  using Transfer = BodyPlan::Transfer;
  Type *Ty = Mem.storedType(A);
  Align Alignment = Mem.alignment(A);
  auto Described = [&](Instruction *I) {
    Mem.describe(I, A);
    return I;
  };
  Transfer::Kind K = How ? How->K : Transfer::Broadcast;
  int64_t Stride = How ? How->Stride : 0;
  auto AddressOf = [&](unsigned Lane, bool IfActive) {
    return address(A, Lane, IfActive ? laneMask(Lane) : nullptr);
  };
  LaneCells Cells{A, First, Lanes, Mask, AddressOf};
  Value *Result = nullptr;
  if (K == Transfer::Relayed) {
    Result = Mem.Steps->load(*How, Cells);
  } else if (K == Transfer::Field) {
    Result = Mem.Structures->load(*How, Cells);
  } else if (K == Transfer::Broadcast) {
    Value *Address = address(A, 0);
    Result = Described(B.CreateAlignedLoad(Ty, Address, Alignment));
  } else if (K == Transfer::Contiguous) {
    auto InOrder = [&](Value *X) {
      return Stride > 0 ? X : B.CreateVectorReverse(X);
    };
    Type *Wide = FixedVectorType::get(Ty, Lanes);
    Value *Address = address(A, Stride > 0 ? 0 : Lanes - 1);
    Result =
        InOrder(Mask && !Mem.inRegisters(A)
                    ? Described(B.CreateMaskedLoad(
                          Wide, Address, Alignment, InOrder(Mask),
                          Constant::getNullValue(Wide)))
                    : Described(B.CreateAlignedLoad(Wide, Address, Alignment)));
  } else if (K == Transfer::Interleaved && !Mask) {
    // Two loads, which may overlap, cover exactly the first to the last lane.
    int Step = int(std::abs(Stride)), Half = Step * int(Lanes) / 2,
        Second = Step * (int(Lanes) - 1) + 1 - Half;
    Type *Wide = FixedVectorType::get(Ty, Half);
    Value *Address = address(A, Stride > 0 ? 0 : Lanes - 1);
    SmallVector<int> Picks;
    for (int Cell = 0; Picks.size() < Lanes; Cell += Step)
      Picks.push_back(Cell < Half ? Cell : Half + Cell - Second);
    if (Stride < 0)
      std::reverse(Picks.begin(), Picks.end());
    Value *Low = B.CreateAlignedLoad(Wide, Address, Alignment);
    Result = B.CreateShuffleVector(
        Low,
        B.CreateAlignedLoad(Wide, B.CreateConstGEP1_64(Ty, Address, Second),
                            Alignment),
        Picks);
  } else {
    auto Gather = [&] {
      Value *All = PoisonValue::get(FixedVectorType::get(Ty, Lanes));
      for (unsigned Index = 0; Index < Lanes; ++Index) {
        Value *Address = address(A, Index, laneMask(Index));
        Instruction *One = B.CreateAlignedLoad(Ty, Address, Alignment);
        All = B.CreateInsertElement(All, Mask ? One : Described(One), Index);
      }
      return All;
    };
    Result = K == Transfer::Transposed ? Mem.Runs->load(*How, Cells, Gather)
                                       : Gather();
  }
  return Ty == A.Ty ? Result : B.CreateIsNeg(Result);
}

void Instance::store(const Access &A, Value *Stored,
                     const BodyPlan::Transfer *How) {
  using Transfer = BodyPlan::Transfer;
  Align Alignment = Mem.alignment(A);
  Stored = widened(Stored);
  if (Mem.storedType(A) != A.Ty)
    Stored = B.CreateSExt(Stored,
                          Stored->getType()->getWithNewType(Mem.storedType(A)));
  Transfer::Kind K = How ? How->K : Transfer::Contiguous;
  auto AddressOf = [&](unsigned Lane, bool IfActive) {
    return address(A, Lane, IfActive ? laneMask(Lane) : nullptr);
  };
  LaneCells Cells{A, First, Lanes, Mask, AddressOf};
  if (Mem.Steps && How) {
    Mem.Steps->record(Cells, Stored);
    if (How->Replaced && Mem.Steps->IsThinned)
      return Mem.Steps->storeLast(*How, Cells, Stored);
  }
  if (K == Transfer::Transposed)
    return Mem.Runs->store(*How, Cells, Stored);
  if (K == Transfer::Field)
    return Mem.Structures->store(*How, Cells, Stored);
  bool Reversed = How && How->Stride < 0;
  if (K == Transfer::Contiguous && Reversed && !Mask) {
    Mem.describe(B.CreateAlignedStore(B.CreateVectorReverse(Stored),
                                      address(A, Lanes - 1), Alignment),
                 A);
    return;
  }
  if (K == Transfer::Gathered || Reversed) {
    for (unsigned Index = 0; Index < Lanes; ++Index) {
      Value *Address = address(A, Index, laneMask(Index));
      Instruction *One = B.CreateAlignedStore(
          B.CreateExtractElement(Stored, Index), Address, Alignment);
      if (!Mask)
        Mem.describe(One, A);
    }
    return;
  }
  Value *Address = address(A, 0);
  if (Mask && Mem.inRegisters(A))
    Stored = B.CreateSelect(
        Mask, Stored,
        B.CreateAlignedLoad(Stored->getType(), Address, Alignment));
  if (Mask && !Mem.inRegisters(A))
    Mem.describe(B.CreateMaskedStore(Stored, Address, Alignment, Mask), A);
  else
    Mem.describe(B.CreateAlignedStore(Stored, Address, Alignment), A);
}

/// A lane that does not run makes no call, which might set errno.
Value *Instance::callByLane(const Node &N, ArrayRef<Value *> Operands) {
  Value *All = Constant::getNullValue(FixedVectorType::get(N.Ty, Lanes));
  for (unsigned Index = 0; Index < Lanes; ++Index) {
    auto Call = [&] {
      SmallVector<Value *, 3> Own;
      for (Value *X : Operands)
        Own.push_back(
            X->getType()->isVectorTy() ? B.CreateExtractElement(X, Index) : X);
      return V.apply(*N.Operation, Own);
    };
    All = B.CreateInsertElement(
        All,
        B.chooseValue(Mask ? laneMask(Index) : B.getTrue(), Call,
                      [&] { return Constant::getNullValue(N.Ty); }),
        Index);
  }
  return All;
}

Value *Instance::operation(const Node &N) {
  SmallVector<Value *, 3> Operands;
  for (unsigned Operand : N.Operands)
    Operands.push_back(evaluate(Operand));
  V.locate(N.Loc);
  const Instruction &I = *N.Operation;
  if (Lanes == 1 ||
      none_of(Operands, [](Value *X) { return X->getType()->isVectorTy(); }))
    return V.apply(I, Operands);
  if (isCalledByLane(N))
    return callByLane(N, Operands);

  const auto *Call = dyn_cast<CallInst>(&I);
  Intrinsic::ID Id = isCheckedRoot(N) ? Intrinsic::sqrt
                     : Call           ? Call->getIntrinsicID()
                                      : 0;
  for (auto [Index, Operand] : enumerate(Operands))
    if (!Call || !staysScalar(Id, Index))
      Operand = widened(Operand);
  Type *Wide = FixedVectorType::get(N.Ty, Lanes);
  if (isCheckedRoot(N)) {
    // Only a negative operand sets errno, and any one will do. For one that is
    // a float, LLVM would call sqrtf instead.
    Value *Negative =
        B.CreateFCmpOLT(Operands[0], Constant::getNullValue(Wide));
    B.branch(B.any(Mask ? B.both(Mask, Negative) : Negative),
             [&] { V.apply(I, {ConstantFP::get(N.Ty, -0.1)}); });
  }
  if (!Call) {
    Instruction *Copy = V.apply(I, Operands);
    Copy->mutateType(Wide);
    return Copy;
  }
  CallInst *Copy = B.CreateIntrinsic(Wide, Id, Operands);
  Copy->copyIRFlags(&I);
  Copy->setMetadata(AnyZeroMark, I.getMetadata(AnyZeroMark));
  return Copy;
}

void Instance::where(Value *Test, bool Skips, CodeBuilder::Body Body) {
  SaveAndRestore Outer(Mask);
  // What is found here holds for these lanes only.
  SaveAndRestore Dominating(Known);
  SaveAndRestore Inside(Mem.Unconditional, Mem.Parallel.size());
  if (Test->getType()->isVectorTy() || (Mask && !Skips)) {
    Mask = B.CreateFreeze(widened(Mask ? B.both(Mask, Test) : Test));
    if (!Skips)
      return Body();
    Test = B.any(Mask);
  }
  B.branch(Test, Body);
}

Value *Instance::lazily(const Node &N) {
  Value *Left = evaluate(N.Operands[0]);
  bool IsAnd = N.K == Node::AndThen;
  Value *Right = B.slot(widened(Left)->getType());
  Type *Ty = widened(Left)->getType();
  B.CreateStore(Constant::getNullValue(Ty), Right);
  where(IsAnd ? Left : B.CreateNot(Left), IsSkipped,
        [&] { B.CreateStore(widened(evaluate(N.Operands[1])), Right); });
  Right = B.CreateLoad(Ty, Right);
  return IsAnd ? B.both(Left, Right) : B.either(Left, Right);
}

Value *Instance::picked(const Node &N) {
  Value *Test = evaluate(N.Operands[0]);
  Type *Ty = widened(PoisonValue::get(N.Ty))->getType();
  // A scalar address must be that of a lane that runs.
  auto Under = [&](Value *Holds, unsigned Operand) {
    const Node &Read = Stmt.Nodes[Operand];
    bool Skips = Lanes == 1 || !Holds->getType()->isVectorTy() ||
                 Read.K != Node::Read ||
                 Plan->readBy(Operand).K == BodyPlan::Transfer::Broadcast ||
                 V.S.Arrays[Stmt.Reads[Read.Id].ArrayId].K == Array::Rows;
    Value *Slot = B.slot(Ty);
    B.CreateStore(Constant::getNullValue(Ty), Slot);
    where(Holds, Skips,
          [&] { B.CreateStore(widened(evaluate(Operand)), Slot); });
    return B.CreateLoad(Ty, Slot);
  };
  Value *IfTrue = Under(Test, N.Operands[1]);
  return B.CreateSelect(Test, IfTrue, Under(B.CreateNot(Test), N.Operands[2]));
}

Value *Instance::evaluate(unsigned Index) {
  if (Known[Index])
    return Known[Index];
  const Node &N = Stmt.Nodes[Index];
  Value *Result = nullptr;
  switch (N.K) {
  case Node::Fixed:
    Result = V.invariant(N.Id);
    break;
  case Node::Index:
    Result = V.function(N.Affine.value(), vectorIterators());
    Result = B.CreateTrunc(Result, Result->getType()->getWithNewType(N.Ty));
    break;
  case Node::Test:
    Result = V.contains(N.Set.value(), vectorIterators());
    break;
  case Node::Read:
    V.locate(N.Loc);
    Result = load(Stmt.Reads[N.Id], Plan ? &Plan->readBy(Index) : nullptr);
    break;
  case Node::Op:
    Result = operation(N);
    if (Result->getType()->isVoidTy())
      Result = B.getFalse();
    break;
  case Node::AndThen:
  case Node::OrElse:
    Result = lazily(N);
    break;
  case Node::Pick:
    Result = picked(N);
    break;
  }
  return Known[Index] = Result;
}

/// For a statement without a vector form. One test skips all lanes where it
/// can.
void Instance::runLaneByLane(const isl::set *Domain) {
  auto Each = [&] {
    for (unsigned Index = 0; Index < Lanes; ++Index)
      Instance(V, Mem, Stmt, lane(Index)).run(Domain);
  };
  if (Domain || !Stmt.Guard || !runsInVectors(Stmt, *Stmt.Guard))
    return Each();
  where(B.any(evaluate(*Stmt.Guard)), true, Each);
}

void Instance::runIdly(Value *Active) {
  Mask = Active;
  Value *Result = evaluate(Stmt.Value);
  Mask = nullptr;
  V.locate(Stmt.Loc);
  store(Stmt.Write, Result, &Plan->Transfers.back());
}

/// Whether \p Stmt is the first to give its own copy of a temporary a value.
static bool beginsCopy(const Scop &S, const Statement &Stmt) {
  unsigned Id = Stmt.Write.ArrayId;
  auto First =
      find_if(S.Statements, [&](const Statement &X) { return touches(X, Id); });
  return First != S.Statements.end() && First->Id == Stmt.Id && Stmt.depth() &&
         Stmt.depth() == S.Arrays[Id].Depth && !Stmt.updatesInPlace();
}

/// Unless it \p KeepsOthers, the lanes that do not run may get any value in a
/// copy of a temporary that has had none.
void Instance::assign(bool KeepsOthers) {
  Value *Result = evaluate(Stmt.Value);
  V.locate(Stmt.Loc);
  SaveAndRestore Active(Mask);
  if (Mask && !KeepsOthers && Mem.inRegisters(Stmt.Write) &&
      beginsCopy(V.S, Stmt))
    Mask = nullptr;
  store(Stmt.Write, Result, Plan ? &Plan->Transfers.back() : nullptr);
}

void Instance::runUnder(Value *Active) {
  Mask = Active;
  V.locate(Stmt.Loc);
  assign(false);
}

void Instance::run(const isl::set *Domain) {
  auto Assign = [&] { assign(Domain); };
  auto Guarded = [&] {
    // LLVM would not vectorize a loop that carries the last copy's value on.
    if (Stmt.Guard && Lanes == 1 && Mem.inRegisters(Stmt.Write) &&
        beginsCopy(V.S, Stmt))
      store(Stmt.Write, Constant::getNullValue(Stmt.Write.Ty));
    if (Stmt.Guard)
      where(evaluate(*Stmt.Guard), IsSkipped, Assign);
    else
      Assign();
  };
  V.locate(Stmt.Loc);
  if (Plan && Plan->Lanes < Lanes)
    return runLaneByLane(Domain);
  if (Domain)
    where(lanesIn(*Domain), true, Guarded);
  else
    Guarded();
}

} // namespace polyloom
