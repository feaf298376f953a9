#include "DeviceArrays.h"

#include "GpuCalls.h"
#include "Runs.h"

#include "polyloom/Model/Operands.h"

using namespace llvm;

namespace polyloom {

DeviceArrays::DeviceArrays(Values &V, Checks &Exits, const Footprints &Prints,
                           const Ast &Nothing)
    : V(V), B(V.B), S(V.S), Prints(Prints), Nothing(Nothing) {
  for (const auto &[Id, F] : Prints) {
    if (F.Private)
      continue;
    Layout &L = Layouts[Id];
    Value *Cells = B.index(1);
    L.Offset = B.index(0);
    for (const Range &R : reverse(F.Box)) {
      auto [Low, Count] = V.extent(R);
      L.Strides.insert(L.Strides.begin(), Cells);
      L.Offset = B.plus(L.Offset, Exits.checkedProduct(Low, Cells));
      Cells = Exits.checkedProduct(Cells, Count);
    }
    L.Bytes = Exits.checkedProduct(Cells, B.index(F.CellBytes));
    Exits.require(B.getTrue(), "a size is too large");
  }
  for (const Statement &Stmt : S.Statements)
    for (const Node &N : Stmt.Nodes)
      if (isCheckedRoot(N))
        Root = N.Operation;
}

Value *DeviceArrays::traffic() {
  Value *Sum = B.index(0);
  for (const auto &[Id, L] : Layouts) {
    const Footprint &F = Prints.at(Id);
    int Trips = (F.In || S.Arrays[Id].Indirect) + F.Out.has_value() + F.Masked;
    Sum = B.plus(Sum, B.times(L.Bytes, Trips));
  }
  return B.CreateSIToFP(Sum, B.getDoubleTy());
}

unsigned addLiveIn(Scop &S, Value *V, const std::string &Name) {
  S.Invariants.push_back({Invariant::LiveIn, V->getType(), V});
  S.Invariants.back().Name = Name;
  return S.Invariants.size() - 1;
}

/// Has the indirect reads of array \p Id find their cells at the same distance
/// from the base \p To as they have from \p From.
static void redirect(Scop &S, Statement &Stmt, unsigned Id, unsigned From,
                     unsigned To) {
  Type *Pointer = S.Invariants[To].Ty;
  Type *Int = Type::getInt64Ty(Pointer->getContext());
  Value *Somewhere = PoisonValue::get(Pointer), *Some = PoisonValue::get(Int);
  std::vector<Node> Old = std::exchange(Stmt.Nodes, {});
  auto Add = [&](Node N) {
    Stmt.Nodes.push_back(std::move(N));
    return unsigned(Stmt.Nodes.size() - 1);
  };
  auto Apply = [&](Instruction *I, SmallVector<unsigned, 3> Operands) {
    return Add({Node::Op, I->getType(), 0, std::move(Operands), S.adopt(I)});
  };
  std::vector<unsigned> Moved;
  for (Node &N : Old) {
    for (unsigned &Operand : N.Operands)
      Operand = Moved[Operand];
    if (N.K == Node::Read && Stmt.Reads[N.Id].ArrayId == Id) {
      unsigned Cell = Apply(new PtrToIntInst(Somewhere, Int), N.Operands);
      unsigned Base = Apply(new PtrToIntInst(Somewhere, Int),
                            {Add({Node::Fixed, Pointer, From})});
      unsigned Offset =
          Apply(BinaryOperator::CreateSub(Some, Some), {Cell, Base});
      N.Operands = {
          Apply(GetElementPtrInst::Create(Type::getInt8Ty(Int->getContext()),
                                          Somewhere, {Some}),
                {Add({Node::Fixed, Pointer, To}), Offset})};
    }
    if (N.K == Node::Read && Stmt.Reads[N.Id].Address)
      Stmt.Reads[N.Id].Address = N.Operands[0];
    Moved.push_back(Add(N));
  }
  Stmt.Value = Moved[Stmt.Value];
  if (Stmt.Guard)
    Stmt.Guard = Moved[*Stmt.Guard];
}

void DeviceArrays::relocate(DeviceScop &D, unsigned Id) {
  const Footprint &F = Prints.at(Id);
  const Array &Old = S.Arrays[Id];
  Array &A = D.Model.Arrays[Id];
  A.Depth = 0;
  if (!F.Private) {
    const Layout &L = Layouts.at(Id);
    A = {Array::Memory, Old.Name};
    A.Written = Old.Written;
    A.Indirect = Old.Indirect;
    Value *Base =
        B.CreateSub(L.Address, B.CreateMul(L.Offset, B.index(F.CellBytes)));
    A.Bases = {
        addLiveIn(D.Model, B.CreateIntToPtr(Base, B.getPtrTy()), A.Name)};
    D.Bases.push_back(A.Bases[0]);
    for (Value *Stride : ArrayRef(L.Strides).drop_back(!L.Strides.empty()))
      A.Strides.push_back(
          Polynomial::atom(addLiveIn(D.Model, Stride, A.Name + "_stride")) *
          F.CellBytes);
    A.Strides.push_back(F.CellBytes);
    if (F.Masked)
      D.Masks.push_back(
          {A.Bases[0], addLiveIn(D.Model, L.Bytes, A.Name + "_bytes")});
  }

  // The box has no padding, so it keeps only the alignment of its cells.
  Align Aligned = Old.Indirect
                      ? S.Invariants[Old.Bases[0]].V->getPointerAlignment(
                            B.module().getDataLayout())
                      : commonAlignment(Align(16), F.CellBytes);
  for (Statement &Stmt : D.Model.Statements) {
    for (Access &Use : Stmt.accesses())
      if (Use.ArrayId == Id) {
        Use.Subscripts = to_vector<3>(map_range(
            F.Dims, [&](unsigned Dim) { return Use.Subscripts[Dim]; }));
        Use.Alignment =
            Old.Indirect ? std::min(Aligned, Use.Alignment) : Aligned;
      }
    if (Old.Indirect && touches(Stmt, Id))
      redirect(D.Model, Stmt, Id, Old.Bases[0], A.Bases[0]);
  }
}

DeviceScop DeviceArrays::allocate(Value *Run) {
  auto Allocate = [&](StringRef Name, Value *Bytes, bool Masked) {
    return callRuntime(
        B, "allocate", B.getInt64Ty(),
        {Run, B.CreateGlobalString(Name), Bytes, B.getInt32(Masked)});
  };
  DeviceScop D{S};
  for (const auto &[Id, F] : Prints) {
    if (!F.Private)
      Layouts[Id].Address =
          Allocate(S.Arrays[Id].Name, Layouts[Id].Bytes, F.Masked);
    relocate(D, Id);
  }
  if (Root) {
    Errors.Address = Allocate("errno", B.index(1), true);
    D.Errors = addLiveIn(
        D.Model, B.CreateIntToPtr(Errors.Address, B.getPtrTy()), "errno");
    D.Bases.push_back(*D.Errors);
  }
  return D;
}

void DeviceArrays::copy(StringRef Call, Value *Run, Values &OnDevice,
                        unsigned Id, const isl::set &Cells) {
  Memory Host(V, Nothing), Device(OnDevice, Nothing);
  Access Each{Id, {}, B.getInt8Ty()};
  for (unsigned Dim = 0; Dim < Cells.tuple_dim(); ++Dim)
    Each.Subscripts.push_back(
        dimensionOn(setSpace(S.ctx(), Cells.tuple_dim()), Dim));
  forRuns(V, Cells, [&](const Iterators &First, Value *Count) {
    Point At{nullptr, First};
    callRuntime(B, Call, B.getVoidTy(),
                {Run, Host.address(Each, At),
                 B.CreatePtrToInt(Device.address(Each, At), B.getInt64Ty()),
                 B.times(Count, Prints.at(Id).CellBytes)});
  });
}

void DeviceArrays::copyIn(Value *Run, Values &OnDevice) {
  for (const auto &[Id, L] : Layouts)
    if (const Footprint &F = Prints.at(Id); F.In)
      copy("copy_in", Run, OnDevice, Id, *F.In);
    else if (S.Arrays[Id].Indirect)
      callRuntime(
          B, "copy_in", B.getVoidTy(),
          {Run, V.invariant(S.Arrays[Id].Bases[0]), L.Address, L.Bytes});
}

void DeviceArrays::copyOut(Value *Run, Values &OnDevice) {
  auto Fetch = [&](Layout &L, int64_t Bytes) {
    L.Result = B.slot(B.getInt64Ty());
    B.CreateStore(B.index(0), L.Result);
    callRuntime(B, "copy_out", B.getVoidTy(),
                {Run, L.Result, L.Address, B.index(Bytes)});
  };
  for (const auto &[Id, F] : Prints)
    if (F.Out)
      copy("copy_out", Run, OnDevice, Id, *F.Out);
  for (auto &[Id, L] : Layouts)
    if (S.Arrays[Id].Life == Lifetime::Result)
      Fetch(L, Prints.at(Id).CellBytes);
  if (Root)
    Fetch(Errors, 1);
}

Value *DeviceArrays::liveOut(unsigned Id) {
  Type *Ty = S.Arrays[Id].Ty;
  auto Found = Layouts.find(Id);
  if (Found == Layouts.end())
    return Constant::getNullValue(Ty);
  return B.CreateLoad(Ty, Found->second.Result);
}

void DeviceArrays::reportErrors() {
  if (Root)
    B.branch(B.CreateIsNotNull(B.CreateLoad(B.getInt8Ty(), Errors.Result)),
             [&] { V.apply(*Root, {ConstantFP::get(Root->getType(), -1)}); });
}

} // namespace polyloom
