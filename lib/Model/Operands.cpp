#include "polyloom/Model/Operands.h"

#include "polyloom/Model/AnyZero.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polyloom {

static bool fitsLane(Type *Ty) {
  return Ty->isFloatTy() || Ty->isDoubleTy() ||
         (Ty->isIntegerTy() &&
          is_contained({1U, 8U, 16U, 32U, 64U}, Ty->getIntegerBitWidth()));
}

bool isCheckedRoot(const Node &N) {
  return N.Math.Double == LibFunc_sqrt && N.Operation->mayWriteToMemory();
}

bool isCalledByLane(const Node &N) {
  auto IsReal = [](Type *Ty) { return Ty->isFloatTy() || Ty->isDoubleTy(); };
  const auto *Call = dyn_cast_or_null<CallInst>(N.Operation);
  return Call && N.Math.Double != NotLibFunc && IsReal(N.Ty) &&
         all_of(Call->args(), [&](Value *V) { return IsReal(V->getType()); }) &&
         !hasVectorForm(N) && !isCheckedRoot(N);
}

bool isSlow(const Node &N) {
  if (const auto *Call = dyn_cast_or_null<CallInst>(N.Operation))
    return !Call->getIntrinsicID() || N.Math.Intrinsic == Intrinsic::sqrt ||
           (N.Math.Intrinsic && !hasVectorForm(N));
  return N.Operation && (N.Operation->isIntDivRem() ||
                         N.Operation->getOpcode() == Instruction::FDiv);
}

bool hasVectorForm(const Node &N) {
  if (!fitsLane(N.Ty))
    return false;
  if (N.K != Node::Op)
    return true;
  const Instruction &I = *N.Operation;
  for (unsigned Index = 0; Index < dataOperands(I); ++Index)
    if (!fitsLane(I.getOperand(Index)->getType()))
      return false;
  // Of two zeros, minnum and maxnum may pick differently in vectors.
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return isa<MinMaxIntrinsic, SaturatingInst>(Call) ||
           Call->getMetadata(AnyZeroMark) ||
           N.Math.has(MathFunction::InVectorLibrary) ||
           is_contained({Intrinsic::fmuladd, Intrinsic::fma, Intrinsic::fabs,
                         Intrinsic::sqrt, Intrinsic::copysign, Intrinsic::abs,
                         Intrinsic::minimum, Intrinsic::maximum,
                         Intrinsic::floor, Intrinsic::ceil, Intrinsic::trunc,
                         Intrinsic::fshl, Intrinsic::fshr, Intrinsic::ctpop},
                        Call->getIntrinsicID());
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
             FreezeInst>(I) &&
         I.getOpcode() != Instruction::FRem && isSafeToSpeculativelyExecute(&I);
}

bool runsInVectors(const Statement &S, unsigned Root) {
  std::vector<bool> Fits;
  for (const Node &N : ArrayRef(S.Nodes).take_front(Root + 1))
    Fits.push_back(
        (hasVectorForm(N) || isCheckedRoot(N) || isCalledByLane(N)) &&
        all_of(N.Operands,
               [&](unsigned Operand) -> bool { return Fits[Operand]; }));
  return Fits[Root];
}

bool runsInVectors(const Statement &S) {
  return runsInVectors(S, S.Value) &&
         (!S.Guard || runsInVectors(S, *S.Guard)) &&
         (!S.Write.Address || runsInVectors(S, *S.Write.Address));
}

std::optional<Operands> operandsOf(const Statement &S, unsigned Row,
                                   unsigned Column, unsigned Depth) {
  unsigned Cell = iteratorsOf(S.Write, S.depth());
  unsigned Both = 1U << Row | 1U << Column;
  if ((S.Guard && !S.Speculable) || S.setsErrno() ||
      (Cell & (Both | 1U << Depth)) != Both)
    return std::nullopt;
  std::vector<unsigned> Varies = S.iteratorsOfNodes();
  std::vector<bool> Needed(S.Nodes.size());
  auto InKernel = [&](unsigned Index) {
    // Truth values are not packed.
    return (Varies[Index] & Both) == Both ||
           (S.Nodes[Index].K == Node::Op && S.Nodes[Index].Ty->isIntegerTy(1) &&
            Needed[Index]);
  };

  Needed[S.Guard.value_or(S.Value)] = true;
  for (size_t Index = S.Nodes.size(); Index-- > 0;)
    if (InKernel(Index))
      for (unsigned Operand : S.Nodes[Index].Operands)
        Needed[Operand] = true;
  if (!InKernel(S.Value) || !InKernel(S.Guard.value_or(S.Value)))
    return std::nullopt;

  Operands Result;
  for (auto [Index, N] : enumerate(S.Nodes)) {
    if (!InKernel(Index))
      continue;
    bool IsOld = N.K == Node::Read && S.sameCells(S.Reads[N.Id], S.Write);
    if (!hasVectorForm(N) || (!IsOld && N.K != Node::Op))
      return std::nullopt;
    if (IsOld)
      Result.Old.push_back(Index);
    else
      ++Result.Operations;
    Result.Bits = std::max(Result.Bits, N.Ty->getScalarSizeInBits());
    for (unsigned Operand : N.Operands) {
      auto &Side =
          Varies[Operand] & 1U << Column ? Result.Columns : Result.Rows;
      if (InKernel(Operand) || S.Nodes[Operand].K == Node::Fixed ||
          is_contained(Side, Operand))
        continue;
      Type *Ty = S.Nodes[Operand].Ty;
      if (Ty->isIntegerTy(1))
        return std::nullopt;
      Result.Bits = std::max(Result.Bits, Ty->getScalarSizeInBits());
      Side.push_back(Operand);
    }
  }
  if (Result.Old.empty() || Result.Rows.empty() || Result.Columns.empty())
    return std::nullopt;
  return Result;
}

} // namespace polyloom
