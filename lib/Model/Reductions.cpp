#include "polyloom/Model/Reductions.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace polyloom {

/// The opcode and intrinsic by which \p I accumulates into its \p Operand.
static std::optional<std::pair<unsigned, unsigned>> joinOf(const Instruction &I,
                                                           size_t Operand) {
  using Join = std::pair<unsigned, unsigned>;
  if (const auto *Extreme = dyn_cast<MinMaxIntrinsic>(&I))
    return Join(0, Extreme->getIntrinsicID());
  if (isa<FPMathOperator>(I) && !I.hasAllowReassoc())
    return std::nullopt;
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I);
      Call && Call->getIntrinsicID() == Intrinsic::fmuladd && Operand == 2)
    return Join(Instruction::FAdd, 0);
  switch (I.getOpcode()) {
  case Instruction::Sub:
  case Instruction::FSub:
    if (Operand != 0)
      return std::nullopt;
    return Join(isa<FPMathOperator>(I) ? Instruction::FAdd : Instruction::Add,
                0);
  case Instruction::Add:
  case Instruction::FAdd:
  case Instruction::Mul:
  case Instruction::FMul:
  case Instruction::And:
  case Instruction::Or:
  case Instruction::Xor:
    return Join(I.getOpcode(), 0);
  default:
    return std::nullopt;
  }
}

std::optional<Reduction> reductionOf(const Statement &S) {
  Type *Ty = S.Write.Ty;
  if (Ty->isVectorTy() || Ty->getScalarSizeInBits() < 8 || S.Write.Cells > 1)
    return std::nullopt;
  // Whether each node uses the old value.
  std::vector<bool> Uses;
  for (const Node &N : S.Nodes)
    Uses.push_back(
        (N.K == Node::Read && S.sameCells(S.Reads[N.Id], S.Write)) ||
        any_of(N.Operands, [&](unsigned X) -> bool { return Uses[X]; }));
  if (S.Guard && Uses[*S.Guard])
    return std::nullopt;

  Reduction R{};
  const Node *N = &S.Nodes[S.Value];
  while (N->K == Node::Op) {
    auto IsOld = [&](unsigned X) -> bool { return Uses[X]; };
    if (count_if(N->Operands, IsOld) != 1)
      return std::nullopt;
    const unsigned *Old = find_if(N->Operands, IsOld);
    auto Join = joinOf(*N->Operation, Old - N->Operands.begin());
    if (!Join || (!R.Chain.empty() && Join != std::pair(R.Opcode, R.Intrinsic)))
      return std::nullopt;
    std::tie(R.Opcode, R.Intrinsic) = *Join;
    R.Chain.push_back(N - S.Nodes.data());
    N = &S.Nodes[*Old];
  }
  if (R.Chain.empty() || N->K != Node::Read)
    return std::nullopt;
  R.Identity = R.Opcode ? ConstantExpr::getBinOpIdentity(R.Opcode, Ty)
                        : ConstantExpr::getIntrinsicIdentity(R.Intrinsic, Ty);
  return R;
}

bool isSelfContainedReduction(const Statement &S) {
  return reductionOf(S) && all_of(S.Reads, [&](const Access &A) {
           return A.ArrayId != S.Write.ArrayId || S.sameCells(A, S.Write);
         });
}

Statement Reduction::joining(Scop &S, const Statement &Update,
                             const Access &Partial) const {
  Type *Ty = Update.Write.Ty;
  Instruction *Join =
      Opcode
          ? BinaryOperator::Create(Instruction::BinaryOps(Opcode),
                                   PoisonValue::get(Ty), PoisonValue::get(Ty))
          : Update.Nodes[Chain[0]].Operation->clone();
  Join->dropPoisonGeneratingAnnotations();
  Statement Result{Update.Domain, Update.Loops};
  Result.Loc = Update.Loc;
  Result.Nodes = {{Node::Read, Ty, 0},
                  {Node::Read, Ty, 1},
                  {Node::Op, Ty, 0, {0, 1}, S.adopt(Join)}};
  Result.Reads = {Update.Write, Partial};
  Result.Write = Update.Write;
  Result.Value = 2;
  if (!Update.Guard)
    return Result;
  // The cell may not exist where the guard has never held.
  Type *Bits = Type::getIntNTy(Ty->getContext(), Ty->getScalarSizeInBits());
  Value *Any = PoisonValue::get(Bits);
  Instruction *Cast = S.adopt(new BitCastInst(PoisonValue::get(Ty), Bits));
  Instruction *Differs = S.adopt(new ICmpInst(ICmpInst::ICMP_NE, Any, Any));
  S.Invariants.push_back(
      {Invariant::LiveIn, Bits, ConstantExpr::getBitCast(Identity, Bits)});
  S.Invariants.back().Name = "identity";
  Result.Nodes.push_back({Node::Op, Bits, 0, {1}, Cast});
  Result.Nodes.push_back(
      {Node::Fixed, Bits, unsigned(S.Invariants.size() - 1)});
  Result.Nodes.push_back({Node::Op, Differs->getType(), 0, {3, 4}, Differs});
  Result.Guard = 5;
  return Result;
}

} // namespace polyloom
