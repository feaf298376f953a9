#include "DeviceArrays.h"

#include "GpuCalls.h"
#include "Runs.h"

#include "polyloom/Emit/EmbeddedRuntime.h"
#include "polyloom/Model/Operands.h"

using namespace llvm;

namespace polyloom {

/// The widest access. A span keeps its place within so many bytes.
constexpr int64_t WidestAccess = 16;

static Value *roundedUp(CodeBuilder &B, Value *Bytes) {
  return B.CreateAnd(B.plus(Bytes, WidestAccess - 1), -WidestAccess);
}

void DeviceArrays::layOut(unsigned Id, Checks &Exits, const Spans &Measured) {
  const Footprint &F = Prints.at(Id);
  Layout &L = Layouts[Id];
  if (F.HasSpan || F.ObjectBytes) {
    auto [Low, Count] = F.HasSpan
                            ? Measured.at(Id)
                            : IndexRange{B.index(0), B.index(F.ObjectBytes)};
    L.Span = B.CreatePtrAdd(V.invariant(S.Arrays[Id].Bases[0]), Low);
    L.SpanBytes = Count;
  }
  Value *Cells = B.index(1);
  L.Offset = B.index(0);
  for (const Range &R : reverse(F.Box)) {
    auto [Low, Count] = V.extent(R);
    L.Strides.insert(L.Strides.begin(), Cells);
    L.Offset = B.plus(L.Offset, Exits.checkedProduct(Low, Cells));
    Cells = Exits.checkedProduct(Cells, Count);
  }
  L.Bytes = S.Arrays[Id].Indirect
                ? roundedUp(B, B.plus(L.SpanBytes, WidestAccess))
                : Exits.checkedProduct(Cells, B.index(F.CellBytes));
  Exits.require(B.getTrue(), "a size is too large");
}

void DeviceArrays::allocateCopies(Checks &Exits) {
  Value *Bytes = B.index(0);
  SmallVector<std::pair<Layout *, Value *>> Offsets;
  for (auto &[Id, L] : Layouts)
    if (Prints.at(Id).GoesOnOnHost) {
      Offsets.push_back({&L, Bytes});
      Bytes = B.plus(Bytes, roundedUp(B, L.Bytes));
    } else if (S.Arrays[Id].Life == Lifetime::Result) {
      L.Result = B.slot(B.getInt64Ty());
      B.CreateStore(B.index(0), L.Result);
    }
  if (Offsets.empty())
    return;
  HostCopies = polyloom::allocate(B, B.plus(Bytes, 1));
  Exits.require(B.CreateIsNotNull(HostCopies), "there is no memory");
  Exits.BeforeReturn = [this] { release(B, HostCopies); };
  for (auto [L, Offset] : Offsets)
    L->Result = B.CreatePtrAdd(HostCopies, Offset);
}

DeviceArrays::DeviceArrays(Values &V, Checks &Exits, const Footprints &Prints,
                           const Spans &Measured, const Ast &Nothing)
    : V(V), B(V.B), S(V.S), Prints(Prints), Nothing(Nothing) {
  for (const auto &[Id, F] : Prints)
    if (!F.Private)
      layOut(Id, Exits, Measured);
  allocateCopies(Exits);
  for (const Statement &Stmt : S.Statements)
    for (const Node &N : Stmt.Nodes)
      if (isCheckedRoot(N))
        Root = N.Operation;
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

/// Has array \p Id start at \p Base plus \p Shift. Unless it is indirect, it
/// becomes its box, with \p Strides.
void DeviceArrays::restate(Scop &Model, unsigned Id, Value *Base, Value *Shift,
                           ArrayRef<Value *> Strides) {
  const Footprint &F = Prints.at(Id);
  const Array &Old = S.Arrays[Id];
  Array &A = Model.Arrays[Id];
  A.Depth = 0;
  if (!F.Private) {
    A = {Array::Memory, Old.Name, {addLiveIn(Model, Base, Old.Name)}};
    A.Written = Old.Written;
    A.Indirect = Old.Indirect;
    if (Shift)
      A.Offset = Polynomial::atom(addLiveIn(Model, Shift, A.Name + "_offset"));
    for (Value *Stride : Strides.drop_back(!Strides.empty()))
      A.Strides.push_back(
          Polynomial::atom(addLiveIn(Model, Stride, A.Name + "_stride")) *
          F.CellBytes);
    A.Strides.push_back(F.CellBytes);
  }
  if (Old.Indirect)
    A.Strides = Old.Strides;
  for (Statement &Stmt : Model.Statements)
    for (Access &Use : Stmt.accesses())
      if (Use.ArrayId == Id && Old.Indirect) {
        Use.Alignment = std::min(Use.Alignment, Align(WidestAccess));
      } else if (Use.ArrayId == Id) {
        Use.Subscripts = to_vector<3>(map_range(
            F.Dims, [&](unsigned Dim) { return Use.Subscripts[Dim]; }));
        Use.Alignment = commonAlignment(Align(WidestAccess), F.CellBytes);
      }
}

/// Kernels take a box to be aligned, and count its strides in cells.
Value *DeviceArrays::findInPlace(Value *Run, unsigned Id) {
  const Array &A = S.Arrays[Id];
  const Footprint &F = Prints.at(Id);
  const Layout &L = Layouts.at(Id);
  Value *Misfit = B.index(0);
  if (!A.Indirect) {
    Misfit = B.CreateAnd(B.CreatePtrToInt(L.Span, B.getInt64Ty()),
                         MinAlign(WidestAccess, F.CellBytes) - 1);
    for (const Polynomial &Stride : A.Strides)
      Misfit = B.CreateOr(
          Misfit, B.CreateSRem(V.polynomial(Stride), B.index(F.CellBytes)));
  }
  return callRuntime(B, "find", B.getInt64Ty(),
                     {Run, B.CreateGlobalString(A.Name), L.Span,
                      B.pick(B.CreateIsNull(Misfit), L.SpanBytes, B.index(0)),
                      B.getInt32(A.Written | F.IsReused << 1)});
}

static Value *allocateOnDevice(CodeBuilder &B, Value *Run, StringRef Name,
                               Value *Bytes, Value *Masked) {
  return callRuntime(B, "allocate", B.getInt64Ty(),
                     {Run, B.CreateGlobalString(Name), Bytes,
                      B.CreateZExt(Masked, B.getInt32Ty())});
}

unsigned DeviceScop::allocate(CodeBuilder &B, Value *Run, StringRef Name,
                              int64_t Bytes, bool Masked) {
  Value *Address =
      allocateOnDevice(B, Run, Name, B.index(Bytes), B.getInt1(Masked));
  return Bases.emplace_back(
      addLiveIn(Model, B.CreateIntToPtr(Address, B.getPtrTy()), Name.str()));
}

void DeviceArrays::place(DeviceScop &D, unsigned Id, Value *Run,
                         bool HasAddresses) {
  const Array &A = S.Arrays[Id];
  const Footprint &F = Prints.at(Id);
  Layout &L = Layouts.at(Id);
  auto NumberOf = [&](Value *Pointer) {
    return B.CreatePtrToInt(Pointer, B.getInt64Ty());
  };
  Value *Found = HasAddresses && L.Span ? findInPlace(Run, Id) : nullptr;
  L.IsInPlace = Found ? B.CreateIsNotNull(Found) : B.getFalse();
  auto Either = [&](function_ref<Value *()> InPlace, Value *Copied) {
    Value *Own = Found ? InPlace() : Copied;
    return Own == Copied ? Own : B.pick(L.IsInPlace, Own, Copied);
  };

  // Of an array that stays in place, only a second copy or an idle mask is new.
  Value *New =
      allocateOnDevice(B, Run, A.Name,
                       Either(
                           [&] {
                             return F.Masked || F.HasTwin
                                        ? B.plus(L.SpanBytes, WidestAccess)
                                        : B.index(0);
                           },
                           B.times(L.Bytes, 1 + F.HasTwin)),
                       B.both(B.getInt1(F.Masked), B.CreateNot(L.IsInPlace)));
  Value *Skew =
      L.Span ? B.CreateAnd(NumberOf(L.Span), WidestAccess - 1) : nullptr;
  L.Address =
      Either([&] { return Found; }, A.Indirect ? B.plus(New, Skew) : New);
  if (F.Masked || F.HasTwin)
    (F.Masked ? D.Masks : D.Twins)[Id] = addLiveIn(
        D.Model,
        Either([&] { return B.minus(B.plus(New, Skew), Found); }, L.Bytes),
        A.Name + "_bytes");

  Value *HostBase = L.Span ? V.invariant(A.Bases[0]) : nullptr;
  auto AsOnHost = [&] {
    return B.plus(B.minus(NumberOf(HostBase), NumberOf(L.Span)),
                  V.polynomial(A.Offset));
  };
  Value *Zero =
      B.plus(L.Address,
             A.Indirect ? AsOnHost()
                        : Either(AsOnHost, B.times(L.Offset, -F.CellBytes)));
  SmallVector<Value *, 4> Strides = L.Strides;
  for (size_t Dim : seq(Strides.size()))
    Strides[Dim] = Either(
        [&] {
          return B.CreateSDiv(V.polynomial(A.Strides[Dim]),
                              B.index(F.CellBytes));
        },
        Strides[Dim]);
  Value *Shift = HasAddresses ? nullptr : B.minus(Zero, New);
  restate(D.Model, Id, B.CreateIntToPtr(Shift ? New : Zero, B.getPtrTy()),
          Shift, Strides);
  unsigned Base = D.Bases.emplace_back(D.Model.Arrays[Id].Bases[0]);
  if (!A.Indirect || !A.Listed.empty())
    return;
  Value *Mirror = B.CreatePtrAdd(
      HostBase, B.minus(V.polynomial(A.Offset), Shift ? Shift : B.index(0)));
  unsigned From = addLiveIn(D.Model, Mirror, A.Name + "_on_host");
  for (Statement &Stmt : D.Model.Statements)
    if (touches(Stmt, Id))
      redirect(D.Model, Stmt, Id, From, Base);
}

DeviceScop DeviceArrays::allocate(Value *Run, bool HasAddresses) {
  DeviceScop D{S};
  for (const auto &[Id, F] : Prints)
    if (F.Private)
      restate(D.Model, Id, nullptr, nullptr, {});
    else
      place(D, Id, Run, HasAddresses);
  if (Root) {
    D.Errors = D.allocate(B, Run, "errno", 1, /*Masked=*/true);
    Errors.Address =
        B.CreatePtrToInt(D.Model.Invariants[*D.Errors].V, B.getInt64Ty());
  }
  return D;
}

/// An indirect array crosses as its whole span, whatever \p Cells says.
void DeviceArrays::copy(StringRef Call, Value *Run, Values &OnDevice,
                        unsigned Id, const std::optional<isl::set> &Cells) {
  const Layout &L = Layouts.at(Id);
  B.branch(B.CreateNot(L.IsInPlace), [&] {
    if (S.Arrays[Id].Indirect)
      callRuntime(B, Call, B.getVoidTy(),
                  {Run, L.Span, L.Address, L.SpanBytes});
    if (!Cells)
      return;
    Memory Host(V, Nothing), Device(OnDevice, Nothing);
    Access Each{Id, {}, B.getInt8Ty()};
    for (unsigned Dim = 0; Dim < Cells->tuple_dim(); ++Dim)
      Each.Subscripts.push_back(
          dimensionOn(setSpace(S.ctx(), Cells->tuple_dim()), Dim));
    forRuns(V, *Cells, [&](const Iterators &First, Value *Count) {
      Point At{nullptr, First};
      callRuntime(B, Call, B.getVoidTy(),
                  {Run, Host.address(Each, At),
                   B.CreatePtrToInt(Device.address(Each, At), B.getInt64Ty()),
                   B.times(Count, Prints.at(Id).CellBytes)});
    });
  });
}

void DeviceArrays::copyIn(Value *Run, Values &OnDevice,
                          const ScheduleNode &Part) {
  for (auto &[Id, L] : Layouts)
    if (const Footprint &F = Prints.at(Id);
        touchesBelow(S, Part, Id) && !std::exchange(L.IsSent, true))
      copy(F.MayBeUnmapped ? "copy_in_mapped" : "copy_in", Run, OnDevice, Id,
           F.In);
}

void DeviceArrays::copyOut(Value *Run, Values &OnDevice) {
  auto Fetch = [&](const Layout &L, Value *Bytes) {
    callRuntime(B, "copy_out", B.getVoidTy(),
                {Run, L.Result, L.Address, Bytes});
  };
  for (const auto &[Id, L] : Layouts)
    if (S.Arrays[Id].K != Array::Temporary && S.Arrays[Id].Written)
      copy("copy_out", Run, OnDevice, Id, Prints.at(Id).Out);
  for (const auto &[Id, L] : Layouts)
    if (L.Result)
      Fetch(L, Prints.at(Id).GoesOnOnHost ? L.Bytes
                                          : B.index(Prints.at(Id).CellBytes));
  if (!Root)
    return;
  Errors.Result = B.slot(B.getInt8Ty());
  B.CreateStore(B.getInt8(0), Errors.Result);
  Fetch(Errors, B.index(1));
}

Scop DeviceArrays::hostModel() {
  Scop Model = S;
  for (const auto &[Id, F] : Prints)
    if (F.Private) {
      restate(Model, Id, nullptr, nullptr, {});
    } else if (F.GoesOnOnHost) {
      const Layout &L = Layouts.at(Id);
      restate(Model, Id,
              B.CreatePtrAdd(L.Result, B.times(L.Offset, -F.CellBytes)),
              nullptr, L.Strides);
    } else if (S.Arrays[Id].K == Array::Temporary) {
      // The host has no use for it, and must not find room for it.
      Model.Arrays[Id].K = Array::Memory;
    }
  return Model;
}

Value *DeviceArrays::liveOut(unsigned Id) {
  Type *Ty = S.Arrays[Id].Ty;
  auto Found = Layouts.find(Id);
  if (Found == Layouts.end())
    return Constant::getNullValue(Ty);
  return B.CreateLoad(Ty, Found->second.Result);
}

void DeviceArrays::finish() {
  if (Root)
    B.branch(B.CreateIsNotNull(B.CreateLoad(B.getInt8Ty(), Errors.Result)),
             [&] { V.apply(*Root, {ConstantFP::get(Root->getType(), -1)}); });
  if (HostCopies)
    release(B, HostCopies);
}

} // namespace polyloom
