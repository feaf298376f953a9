#include "polyloom/Emit/Memory.h"
#include "polyloom/Target/Machine.h"

#include "Contraction.h"
#include "polyloom/Emit/EmbeddedRuntime.h"
#include "polyloom/Model/DataExits.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

#include <numeric>

using namespace llvm;

namespace polyloom {

using Copies = Storage::Copies;

/// Scratch memory of a fixed size up to this is on the stack. A frame of more
/// than a page may need a library's help to probe it.
constexpr uint64_t MaxStackBytes = 3968;

Point Point::moved(CodeBuilder &B, unsigned Index, int64_t Count) const {
  Point Next = *this;
  for (auto [Iterator, Step] : zip(Next.At, Of->Directions[Index]))
    Iterator = B.plus(Iterator, Step * Count);
  Next.Lanes[Index] += Count;
  return Next;
}

Point Point::with(ArrayRef<std::pair<unsigned, Value *>> Changes) const {
  Point Other = *this;
  for (auto [Dim, Iterator] : Changes)
    Other.At[Dim] = Iterator;
  return Other;
}

Memory::Memory(Values &V, const Ast &Code) : V(V), B(V.B), S(V.S), Code(Code) {
  // The guard has shown that whatever is written overlaps nothing else, unless
  // it may be the same.
  MDBuilder Builder(B.getContext());
  MDNode *Domain = Builder.createAnonymousAliasScopeDomain("polyloom");
  std::map<unsigned, Metadata *> Own;
  for (auto [Id, A] : enumerate(S.Arrays))
    if (A.K != Array::Temporary ||
        (Code.temporaries().count(Id) && !Code.storageOf(Id).InRegisters))
      Own[Id] = Builder.createAnonymousAliasScope(Domain, A.Name);
  for (auto [Id, Scope] : Own) {
    SmallVector<Metadata *> Others;
    for (auto [OtherId, Other] : Own)
      if (OtherId != Id &&
          (S.Arrays[Id].Written || S.Arrays[OtherId].Written) &&
          !is_contained(S.Arrays[Id].MayEqual, OtherId) &&
          !is_contained(S.Arrays[OtherId].MayEqual, Id))
        Others.push_back(Other);
    Scopes[Id] = {MDNode::get(B.getContext(), Scope),
                  MDNode::get(B.getContext(), Others)};
  }
}

Type *Memory::storedType(const Access &A) const {
  if (!A.Ty->isIntegerTy(1))
    return A.Ty;
  bool IsMask =
      inRegisters(A) && any_of(Code.storageOf(A.ArrayId).Dims,
                               [](const Copies &C) { return C.Along; });
  bool HasDoubles = any_of(S.Statements, [](const Statement &Stmt) {
    return Stmt.Write.Ty->isDoubleTy();
  });
  return B.getIntNTy(!IsMask ? 8 : HasDoubles ? 64 : 32);
}

bool Memory::inRegisters(const Access &A) const {
  return S.Arrays[A.ArrayId].K == Array::Temporary &&
         Code.storageOf(A.ArrayId).InRegisters;
}

bool Memory::isTouchedBy(const Statement &Stmt) const {
  return Stmt.setsErrno() || any_of(Stmt.accesses(), [&](const Access &A) {
           return !inRegisters(A);
         });
}

Value *Memory::isAnySet(unsigned ArrayId, const ScheduleNode *Tile) {
  if (!Code.storageOf(ArrayId).InRegisters)
    throw Unsupported("the flag of a loop that ends on data is in memory");
  int64_t Cells = 1, Lanes = Tile ? Tile->Lanes : 1;
  for (const Axis &A : Tile ? ArrayRef(Tile->Axes) : ArrayRef<Axis>())
    Cells *= A.Step;
  Type *Ty = storedType({ArrayId, {}, B.getInt1Ty()}),
       *Wide = Lanes > 1 ? FixedVectorType::get(Ty, Lanes) : Ty;
  Value *Any = nullptr;
  for (int64_t Cell = 0; Cell < Cells; Cell += Lanes) {
    Value *Flags = B.CreateAlignedLoad(
        Wide, B.CreateConstGEP1_64(Ty, baseOf(ArrayId, Tile), Cell), Align(1));
    Any = Any ? B.CreateOr(Any, Flags) : Flags;
  }
  return B.any(B.CreateIsNeg(B.CreateFreeze(Any)));
}

/// Sets \p Slot to zero as the function starts.
static AllocaInst *cleared(AllocaInst *Slot) {
  IRBuilder<>(Slot->getParent(), std::next(Slot->getIterator()))
      .CreateStore(Constant::getNullValue(Slot->getAllocatedType()), Slot);
  return Slot;
}

/// The flag of a loop is clear whenever that has ended, and so also in the
/// lanes that never enter it.
AllocaInst *Memory::registersFor(unsigned ArrayId, Type *Ty) {
  AllocaInst *Slot = B.slot(Ty);
  return isRunningFlag(S, ArrayId) ? cleared(Slot) : Slot;
}

/// Scalar code that shared the vectors' registers would keep their other lanes
/// alive.
Value *Memory::baseOf(unsigned ArrayId, const ScheduleNode *Tile) {
  Buffer &Where = Buffers.at(ArrayId);
  if (Tile || !Code.storageOf(ArrayId).InRegisters ||
      !cast<AllocaInst>(Where.Base)->getAllocatedType()->isArrayTy())
    return Where.Base;
  if (!Where.Single)
    Where.Single =
        registersFor(ArrayId, storedType({ArrayId, {}, S.Arrays[ArrayId].Ty}));
  return Where.Single;
}

Align Memory::alignment(const Access &A) const {
  if (S.Arrays[A.ArrayId].K == Array::Temporary)
    return B.module().getDataLayout().getABITypeAlign(storedType(A));
  // An access that has moved keeps only the alignment of its element.
  return commonAlignment(A.Alignment,
                         B.module().getDataLayout().getTypeStoreSize(A.Ty));
}

Memory::Buffer Memory::layOut(unsigned ArrayId) {
  Buffer Result;
  auto Add = [&](const Range &R) { Result.Dims.push_back(V.extent(R)); };
  for (auto [Dim, C] : enumerate(Code.storageOf(ArrayId).Dims)) {
    if (C.K != Copies::All) {
      Result.Dims.push_back({nullptr, B.index(C.Along ? C.Along->Step : 1)});
      continue;
    }
    unsigned Depth = S.Arrays[ArrayId].Depth;
    isl::set Used = isl::set::empty(setSpace(S.ctx(), Depth));
    for (const Statement &Stmt : S.Statements)
      if (touches(Stmt, ArrayId))
        Used = Used.unite(resized(Stmt.Domain, Depth));
    Used = Used.intersect_params(S.Context).coalesce();
    Add({lowestOf(Used, Dim), highestOf(Used, Dim)});
  }
  for_each(S.Arrays[ArrayId].Extent, Add);
  if (int64_t Rows = Code.storageOf(ArrayId).Rows)
    Result.Dims[S.Arrays[ArrayId].Depth].Count = B.index(Rows);
  return Result;
}

void Memory::allocate(Checks &Exits, uint64_t MaxScratch, Value *Threads) {
  const DataLayout &DL = B.module().getDataLayout();
  // The private part and the shared one.
  std::array<Value *, 2> Bytes = {B.index(0), B.index(0)};
  SmallVector<std::pair<unsigned, Value *>> Offsets;
  for (const auto &[Id, Place] : Code.temporaries()) {
    Buffer &New = Buffers[Id] = layOut(Id);
    Type *Ty = storedType({Id, {}, S.Arrays[Id].Ty});
    Value *Cells = B.index(1);
    for (auto [First, Count] : New.Dims)
      Cells = Exits.checkedProduct(Cells, Count);
    if (Place.InRegisters) {
      int64_t Count =
          std::max(cast<ConstantInt>(Cells)->getSExtValue(), Place.Fleeting);
      New.Base = registersFor(Id, Count > 1 ? ArrayType::get(Ty, Count) : Ty);
      continue;
    }
    Value *&End = Bytes[Place.Shared];
    Offsets.push_back({Id, End});
    Value *Size =
        Exits.checkedProduct(Cells, B.index(int64_t(DL.getTypeAllocSize(Ty))));
    End = B.plus(End, B.CreateAnd(B.plus(Size, LineBytes - 1), -LineBytes));
  }
  std::array<int64_t, 2> Packed = {};
  for (const ScheduleNode *Product : Code.contractions()) {
    PackedBytes Needed = packedBytes(S, *Product);
    if (Code.shares(*Product))
      Packed[1] = std::max(Packed[1], std::exchange(Needed.Columns, 0));
    Packed[0] = std::max(Packed[0], Needed.Rows + Needed.Columns);
  }
  if (Offsets.empty() && !Packed[0])
    return;
  Exits.require(
      B.CreateICmpULE(B.plus(Bytes[0], Bytes[1]), B.getInt64(MaxScratch)),
      "its scalars would need more than -polyloom-max-scratch");
  BytesPerThread = B.plus(Bytes[0], Packed[0]);
  Value *Shared = B.plus(Bytes[1], Packed[1]);
  Value *Total =
      B.plus(B.plus(Shared, B.times(BytesPerThread, Threads)), LineBytes);
  Value *Start = nullptr;
  if (auto *Fixed = dyn_cast<ConstantInt>(Total);
      Fixed && Fixed->getZExtValue() <= MaxStackBytes) {
    Start = B.slot(B.getInt8Ty(), Fixed->getZExtValue());
  } else {
    Start = Block = polyloom::allocate(B, Total);
    Exits.require(B.CreateIsNotNull(Block), "there is no memory");
  }
  Start = B.CreatePtrAdd(
      Start, B.CreateAnd(B.CreateNeg(B.CreatePtrToInt(Start, B.getInt64Ty())),
                         LineBytes - 1));
  std::array<Value *, 2> Parts = {B.CreatePtrAdd(Start, Shared), Start};
  for (auto [Id, Offset] : Offsets)
    Buffers[Id].Base = B.CreatePtrAdd(Parts[Code.storageOf(Id).Shared], Offset);
  for (auto [Pack, Part, Offset, Size] : zip(Packs, Parts, Bytes, Packed))
    Pack = Size ? B.CreatePtrAdd(Part, Offset) : nullptr;
}

Value *Memory::packedBlock(bool OfColumns) {
  if (PackedBlocks[OfColumns] || Code.contractions().size() > 1)
    return PackedBlocks[OfColumns];
  // At first it ends before it begins, as no block does.
  const uint64_t Nothing[] = {1, 0, 1, 0};
  AllocaInst *Slot = B.slot(B.getInt64Ty(), std::size(Nothing));
  IRBuilder<>(Slot->getParent(), std::next(Slot->getIterator()))
      .CreateStore(ConstantDataArray::get(B.getContext(), Nothing), Slot);
  return PackedBlocks[OfColumns] = Slot;
}

Memory::Memory(Values &V, const Memory &Outer, Value *Thread)
    : Memory(V, Outer.Code) {
  auto Imported = [&](Value *X) { return X ? V.imported(X) : nullptr; };
  auto Own = [&](Value *Pointer) {
    return B.CreatePtrAdd(V.imported(Pointer),
                          B.times(V.imported(Outer.BytesPerThread), Thread));
  };
  for (const auto &[Id, Theirs] : Outer.Buffers) {
    Buffer &Mine = Buffers[Id];
    for (auto [First, Count] : Theirs.Dims)
      Mine.Dims.push_back({Imported(First), Imported(Count)});
    const Storage &Place = Code.storageOf(Id);
    if (Place.InRegisters)
      Mine.Base =
          registersFor(Id, cast<AllocaInst>(Theirs.Base)->getAllocatedType());
    else
      Mine.Base = Place.Shared ? V.imported(Theirs.Base) : Own(Theirs.Base);
  }
  Packs = {Outer.Packs[0] ? Own(Outer.Packs[0]) : nullptr,
           Imported(Outer.Packs[1])};
}

void Memory::release() {
  if (Block)
    polyloom::release(B, Block);
}

Value *Memory::ifActive(Value *Active, Value *Pointer, int64_t Cells) {
  Value *&Dummy = Dummies[Cells];
  if (!Dummy)
    Dummy = cleared(B.slot(B.getInt64Ty(), Cells));
  Value *Choice = B.CreateSelect(Active, Pointer, Dummy);
  // The back end would make a branch of it.
  if (auto *Select = dyn_cast<SelectInst>(Choice))
    Select->setMetadata(LLVMContext::MD_unpredictable,
                        MDNode::get(B.getContext(), {}));
  return Choice;
}

Value *Memory::temporaryAddress(const Access &A, const Point &P) {
  const Storage &Place = Code.storageOf(A.ArrayId);
  const Buffer &Where = Buffers.at(A.ArrayId);
  // The lanes of a vector are adjacent, whichever iterator they follow.
  Value *Index =
      B.index(Place.Fleeting && !P.Lanes.empty() ? P.Lanes.back() : 0);
  auto Step = [&](size_t Dim, Value *Within) {
    Index = B.plus(B.times(Index, Where.Dims[Dim].Count), Within);
  };
  for (auto [Dim, Bounds] : enumerate(Where.Dims)) {
    if (Place.Rows && Dim == Place.Dims.size()) {
      Step(Dim,
           B.CreateAnd(V.function(A.Subscripts[Dim], P.At), Place.Rows - 1));
    } else if (Bounds.First) {
      Step(Dim, B.minus(V.function(A.Subscripts[Dim], P.At), Bounds.First));
    } else if (const Copies &C = Place.Dims[Dim]; C.K == Copies::PerTile) {
      isl::aff At =
          C.Along->At.at(P.Of->Origin).on(setSpace(S.ctx(), P.At.size()));
      Step(Dim, B.minus(V.affine(At, P.At),
                        V.named(originName(Levels.at(C.Along)))));
    }
  }
  for (auto [Axis, Lane] : enumerate(P.Lanes))
    for (auto [Dim, C] : enumerate(Place.Dims))
      if (C.K == Copies::PerLane && C.Along == &P.Of->Block->Axes[Axis])
        Step(Dim, B.index(Lane));
  return B.CreateGEP(storedType(A), baseOf(A.ArrayId, P.Of->Block), Index);
}

Value *Memory::address(const Access &A, const Point &P, Value *Active,
                       Value *Listed) {
  const Array &Arr = S.Arrays[A.ArrayId];
  auto IfActive = [&](Value *Pointer) {
    return Active ? ifActive(Active, Pointer) : Pointer;
  };
  if (Arr.K == Array::Temporary)
    return IfActive(temporaryAddress(A, P));

  Value *Pointer = V.invariant(Arr.Bases[0]);
  if (Arr.K == Array::Alternating) {
    Pointer = V.chosenBase(Arr, V.function(A.Subscripts[0], P.At));
  } else if (Arr.K == Array::Rows) {
    Value *Offset = B.times(V.function(A.Subscripts[0], P.At),
                            Arr.Strides[0].coefficient({}));
    LoadInst *Row =
        B.CreateLoad(B.getPtrTy(), IfActive(B.CreatePtrAdd(Pointer, Offset)));
    // Nothing that the nest writes is in the table.
    SmallVector<Metadata *> Written;
    for (const auto &[Id, Scope] : Scopes)
      if (S.Arrays[Id].Written)
        Written.push_back(Scope.first->getOperand(0));
    describe(Row, A);
    Row->setMetadata(LLVMContext::MD_alias_scope, nullptr);
    Row->setMetadata(LLVMContext::MD_noalias,
                     MDNode::get(B.getContext(), Written));
    Pointer = Row;
  }
  Pointer = B.CreatePtrAdd(Pointer, V.polynomial(Arr.Offset));
  if (Listed)
    Pointer = B.CreatePtrAdd(Pointer, Listed);
  for (auto [Subscript, Stride] :
       drop_begin(zip(A.Subscripts, Arr.Strides), Arr.firstStrided())) {
    // Counting in elements where possible lets LLVM see which are adjacent.
    int64_t Unit =
        std::gcd(Stride.content(), Arr.Strides.back().coefficient({}));
    Pointer = B.CreateGEP(ArrayType::get(B.getInt8Ty(), Unit), Pointer,
                          B.CreateMul(V.function(Subscript, P.At),
                                      V.polynomial(Stride.divided(Unit))));
  }
  return IfActive(Pointer);
}

std::optional<int64_t> Memory::stride(const Access &A, const AstStatement &Of,
                                      ArrayRef<int64_t> Step) const {
  bool IsTemporary = S.Arrays[A.ArrayId].K == Array::Temporary;
  return AccessPattern(S, A, Step.size())
      .stride(Step, IsTemporary ? &Code.storageOf(A.ArrayId) : nullptr,
              Of.Block);
}

BodyPlan Memory::plan(ArrayRef<BodyPlan::Member> Members,
                      const ScheduleNode *Tile, unsigned Lanes,
                      const Relays *Passed) const {
  return {S,
          Members,
          Tile,
          Lanes,
          [&](unsigned Id) -> const Storage & { return Code.storageOf(Id); },
          Passed};
}

void Memory::describe(Instruction *I, const Access &A) const {
  if (inRegisters(A))
    return;
  I->setMetadata(LLVMContext::MD_alias_scope, Scopes.at(A.ArrayId).first);
  I->setMetadata(LLVMContext::MD_noalias, Scopes.at(A.ArrayId).second);
  SmallVector<Metadata *> Groups;
  for (const OpenLoop &L :
       drop_begin(Parallel, I->mayWriteToMemory() ? 0 : Unconditional))
    if (S.Arrays[A.ArrayId].K != Array::Temporary ||
        !L.Node->contains(Code.storageOf(A.ArrayId).Scope))
      Groups.push_back(L.Group);
  if (!Groups.empty())
    I->setMetadata(LLVMContext::MD_access_group,
                   Groups.size() == 1 ? cast<MDNode>(Groups[0])
                                      : MDNode::get(B.getContext(), Groups));
}

} // namespace polyloom
