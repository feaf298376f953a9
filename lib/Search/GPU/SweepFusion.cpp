#include "SweepFusion.h"

#include "polyloom/Support/Versions.h"

#include "llvm/IR/Type.h"

using namespace llvm;

namespace polyloom {

/// The threads of a block and the rows that it walks, for two and three axes.
constexpr int64_t BlockSides[][3] = {{128, 256}, {64, 16, 32}};
/// The time steps that are tried for a launch, and the sweeps that registers
/// hold.
constexpr int64_t FusedSteps[] = {8, 6, 4, 3, 2, 1};
constexpr size_t MaxSweeps = 24;
/// The farthest that a sweep may look, and the most cells that one read may
/// mean.
constexpr int64_t MaxSweepOffset = 4, MaxChoices = 9;
/// How much of a plain kernel's time is that of its memory.
constexpr double MemoryShare = 0.75;

namespace {
class SweepFuser {
public:
  SweepFuser(const Scop &S, const Axis *Time) : S(S) { Common.Time = Time; }

  bool describe(ArrayRef<Kernel> Parts);
  std::optional<FusedKernel> forSteps(int64_t Steps);

private:
  using Place = SmallVector<isl::pw_aff, 3>;
  using FieldKey = std::pair<unsigned, SmallVector<int64_t, 2>>;

  bool findAxes();
  bool locate(unsigned Stmt);
  isl::aff timeOf(unsigned Stmt) const;
  std::optional<Halo> offsetsOf(unsigned Stmt, const Access &Read) const;
  std::optional<FieldKey> keyOf(unsigned Stmt, const Access &A, int64_t Step,
                                int64_t Steps) const;
  Sweeps::Field fieldOf(const FieldKey &Key, const Access &Write) const;
  bool chain(Sweeps &All);
  double arraysMoved(ArrayRef<unsigned> Stmts, bool IsWritten) const;

  const Scop &S;
  Sweeps Common;
  SmallVector<unsigned> Order;
  size_t Rank = 0;
  /// The subscripts that are places, for each array that is written.
  std::map<unsigned, SmallVector<unsigned, 3>> Axes;
  std::map<unsigned, Place> Places;
  /// The place of a temporary's copy, for the iterators of its users.
  std::map<unsigned, Place> OfTemporaries;
  /// How many arrays the plain kernels read or write in a step.
  double PlainMoves = 0;
};
} // namespace

isl::aff SweepFuser::timeOf(unsigned Stmt) const {
  isl::space Space = S.Statements[Stmt].Domain.space();
  return Common.Time ? Common.Time->At.at(Stmt).on(Space)
                     : constantOn(Space, 0);
}

bool SweepFuser::findAxes() {
  for (unsigned Index : Order) {
    const Statement &Stmt = S.Statements[Index];
    const Array &A = S.Arrays[Stmt.Write.ArrayId];
    const Position *Time = Common.Time ? &Common.Time->At.at(Index) : nullptr;
    // On the device, its mask would take the place of a second copy.
    bool IsMasked = any_of(S.Statements, [&](const Statement &Other) {
      return Other.Guard && Other.Write.ArrayId == Stmt.Write.ArrayId;
    });
    if (IsMasked || A.Indirect || (Time && (!Time->Dim || !Time->isPlain())))
      return false;
    SmallVector<unsigned, 3> &Dims = Axes[Stmt.Write.ArrayId];
    if (A.K == Array::Temporary) {
      if (A.Depth != Stmt.depth() || !A.Extent.empty() || A.isLiveOut())
        return false;
      continue;
    }
    for (auto [Dim, Subscript] : enumerate(Stmt.Write.Subscripts))
      if (iteratorsOf({0, {Subscript}}, Stmt.depth()) &
              ~(Time ? 1U << *Time->Dim : 0) &&
          !is_contained(Dims, Dim))
        Dims.insert(upper_bound(Dims, Dim), Dim);
    Rank = std::max(Rank, Dims.size());
  }
  return Rank - 2 < std::size(BlockSides) &&
         all_of(Axes, [&](const auto &Entry) {
           return S.Arrays[Entry.first].K == Array::Temporary ||
                  Entry.second.size() == Rank;
         });
}

/// A statement lies where it writes, or else where the next in its body does.
bool SweepFuser::locate(unsigned Index) {
  const Statement &Stmt = S.Statements[Index];
  Place &At = Places[Index];
  for (unsigned Dim : Axes.at(Stmt.Write.ArrayId))
    At.push_back(Stmt.Write.Subscripts[Dim]);
  if (At.empty()) {
    const unsigned *Next =
        std::find_if(find(Order, Index) + 1, Order.end(), [&](unsigned Other) {
          return S.Statements[Other].Loops == Stmt.Loops;
        });
    if (Next == Order.end())
      return false;
    At = Places.at(*Next);
    // One writer gives each copy its value, and no other kernel sees it.
    if (!OfTemporaries.emplace(Stmt.Write.ArrayId, At).second ||
        any_of(enumerate(S.Statements), [&](const auto &Other) {
          return touches(Other.value(), Stmt.Write.ArrayId) &&
                 (Other.value().Loops != Stmt.Loops ||
                  !is_contained(Order, Other.index()));
        }))
      return false;
  }

  isl::space Own = Stmt.Domain.space(), Space = setSpace(S.ctx(), Rank + 1);
  Place Coordinates = {timeOf(Index)};
  Coordinates.append(At);
  SmallVector<isl::aff, 4> Iterators;
  for (unsigned Dim : seq(Stmt.depth())) {
    auto Involves = [&](const isl::pw_aff &F) { return involves(F, Dim); };
    if (count_if(Coordinates, Involves) != 1)
      return false;
    const isl::pw_aff *Along = find_if(Coordinates, Involves);
    isl::pw_aff Shift = Along->sub(dimensionOn(Own, Dim));
    if (!Shift.isa_aff() || !Shift.as_aff().is_cst())
      return false;
    Iterators.push_back(dimensionOn(Space, Along - Coordinates.begin())
                            .add_constant(Shift.as_aff().constant_val().neg()));
  }
  isl::set Where =
      relationOf(Stmt.Domain.intersect_params(S.Context), Coordinates).range();
  Common.Statements.emplace(Index,
                            Sweeps::Instances{Where.coalesce(), Iterators});
  return true;
}

/// The arrays that have a cell for each place, of those that \p Stmts write or
/// else read.
double SweepFuser::arraysMoved(ArrayRef<unsigned> Stmts, bool IsWritten) const {
  std::set<unsigned> Ids;
  for (unsigned Index : Stmts) {
    const Statement &Stmt = S.Statements[Index];
    for (const Access &A :
         IsWritten ? ArrayRef(Stmt.Write) : ArrayRef(Stmt.Reads))
      if (S.Arrays[A.ArrayId].Extent.size() >= Rank && Stmt.depth() >= Rank)
        Ids.insert(A.ArrayId);
  }
  return double(Ids.size());
}

bool SweepFuser::describe(ArrayRef<Kernel> Parts) {
  for (const Kernel &K : Parts)
    for (const ScheduleNode *Part : K.parts()) {
      if (Part->K != ScheduleNode::Leaf || !K.Folds.empty() || K.Fused ||
          K.HostLoops != (Common.Time ? 1 : 0))
        return false;
      Order.push_back(Part->Stmt);
    }
  if (Order.size() > MaxSweeps || !findAxes() ||
      !all_of(reverse(Order), [&](unsigned Stmt) { return locate(Stmt); }))
    return false;
  std::map<unsigned, Type *> Types;
  for (unsigned Index : Order)
    for (const Access &A : S.Statements[Index].accesses())
      if (Axes.count(A.ArrayId) &&
          (A.Cells != 1 ||
           Types.emplace(A.ArrayId, A.Ty).first->second != A.Ty))
        return false;
  for (const Kernel &K : Parts)
    for (bool IsWritten : {false, true})
      PlainMoves +=
          arraysMoved(to_vector(make_first_range(K.Times)), IsWritten);
  return PlainMoves > 0;
}

std::optional<Halo> SweepFuser::offsetsOf(unsigned Stmt,
                                          const Access &Read) const {
  isl::set Domain = S.Statements[Stmt].Domain.intersect_params(S.Context);
  ArrayRef<unsigned> Dims = Axes.at(Read.ArrayId);
  Halo Offsets(Rank);
  int64_t Choices = 1;
  for (auto [Dim, Own] : enumerate(Places.at(Stmt))) {
    isl::pw_aff Cell = Dims.empty() ? OfTemporaries.at(Read.ArrayId)[Dim]
                                    : Read.Subscripts[Dims[Dim]];
    auto [Low, High] = rangeOn(Domain, Cell.sub(Own));
    if (!Low.is_int() || !High.is_int() || Low.lt(-MaxSweepOffset) ||
        High.gt(MaxSweepOffset))
      return std::nullopt;
    Offsets.Low[Dim] = toInt(Low);
    Offsets.High[Dim] = toInt(High);
    Choices *= Offsets.width(Dim) + 1;
  }
  return Choices <= (Dims.empty() ? 1 : MaxChoices) ? std::optional(Offsets)
                                                    : std::nullopt;
}

/// The array of \p A and its other subscripts, if those are the same in each
/// launch. Buffers that take turns make that a matter of \p Steps.
std::optional<SweepFuser::FieldKey> SweepFuser::keyOf(unsigned Stmt,
                                                      const Access &A,
                                                      int64_t Step,
                                                      int64_t Steps) const {
  FieldKey Key{A.ArrayId, {}};
  ArrayRef<unsigned> Dims = Axes.at(A.ArrayId);
  for (auto [Dim, Subscript] : enumerate(A.Subscripts)) {
    if (Dims.empty() || is_contained(Dims, Dim))
      continue;
    auto [Low, High] =
        rangeOn(S.Statements[Stmt].Domain.intersect_params(S.Context).intersect(
                    whereZero(timeOf(Stmt).mod(Steps).add_constant(-Step))),
                Subscript);
    if (!Low.is_int() || !Low.eq(High))
      return std::nullopt;
    Key.second.push_back(toInt(Low));
  }
  return Key;
}

Sweeps::Field SweepFuser::fieldOf(const FieldKey &Key,
                                  const Access &Write) const {
  Sweeps::Field F{Write, Axes.at(Key.first)};
  if (F.Dims.empty())
    return F;
  isl::space Space = setSpace(S.ctx(), Rank);
  isl::set Box = Space.universe_set();
  const int64_t *Fixed = Key.second.begin();
  for (auto [Dim, Subscript] : enumerate(F.Cell.Subscripts)) {
    const unsigned *Along = find(F.Dims, Dim);
    if (Along == F.Dims.end()) {
      Subscript = constantOn(Space, *Fixed++);
      continue;
    }
    Subscript = dimensionOn(Space, Along - F.Dims.begin());
    const Range &R = S.Arrays[Key.first].Extent[Dim];
    Box = Box.intersect(Subscript.ge_set(R.Low.insert_domain(Space)))
              .intersect(Subscript.le_set(R.High.insert_domain(Space)));
  }
  F.Existing = Box.coalesce();
  F.Written = isl::set::empty(Space);
  return F;
}

/// Lists the sweeps, each with the versions that it reads.
bool SweepFuser::chain(Sweeps &All) {
  std::map<FieldKey, unsigned> Fields;
  SmallVector<Sweeps::Sweep, 0> Writers;
  for (int64_t Step : seq(All.Steps))
    for (unsigned Stmt : Order) {
      const Access &Write = S.Statements[Stmt].Write;
      std::optional<FieldKey> Key = keyOf(Stmt, Write, Step, All.Steps);
      if (!Key)
        return false;
      auto [Entry, IsNew] = Fields.try_emplace(*Key, All.Fields.size());
      if (IsNew)
        All.Fields.push_back(fieldOf(*Key, Write));
      if (std::optional<isl::set> &Written = All.Fields[Entry->second].Written)
        Written =
            Written
                ->unite(isl::manage(isl_set_project_out(
                    All.Statements.at(Stmt).Where.copy(), isl_dim_set, 0, 1)))
                .coalesce();
      Writers.push_back({Entry->second, Stmt, Step});
    }

  std::map<unsigned, unsigned> Latest;
  auto Add = [&](Sweeps::Sweep New) {
    New.Needed = Halo(Rank);
    Latest[New.FieldId] = All.InOrder.size();
    All.InOrder.push_back(New);
  };
  for (Sweeps::Sweep &Each : Writers) {
    unsigned Stmt = Each.Stmt.value();
    for (auto [Index, Read] : enumerate(S.Statements[Stmt].Reads)) {
      if (!Axes.count(Read.ArrayId))
        continue;
      std::optional<FieldKey> Key = keyOf(Stmt, Read, Each.Step, All.Steps);
      if (Key && !Fields.count(*Key))
        continue;
      std::optional<Halo> At = Key ? offsetsOf(Stmt, Read) : std::nullopt;
      if (!Key || !At)
        return false;
      unsigned Field = Fields[*Key];
      if (!Latest.count(Field) && All.Fields[Field].Dims.empty())
        return false;
      if (!Latest.count(Field))
        Add({Field});
      Each.Inputs.push_back({Latest[Field], *At, Index});
    }
    if (Latest.count(Each.FieldId) && !All.Fields[Each.FieldId].Dims.empty())
      Each.Inputs.push_back({Latest[Each.FieldId], Halo(Rank)});
    Add(Each);
  }
  for (auto [Field, Last] : Latest)
    All.InOrder[Last].IsStored = !All.Fields[Field].Dims.empty();
  return true;
}

static void findMargins(Sweeps &All) {
  All.Margin = All.InOrder[0].Needed;
  auto Cover = [](Halo &Hull, const Halo &Part, const Halo &Around) {
    for (size_t Dim : seq(Hull.Low.size())) {
      Hull.Low[Dim] = std::min(Hull.Low[Dim], Part.Low[Dim] + Around.Low[Dim]);
      Hull.High[Dim] =
          std::max(Hull.High[Dim], Part.High[Dim] + Around.High[Dim]);
    }
  };
  for (const Sweeps::Sweep &Each : reverse(All.InOrder))
    for (const Sweeps::Input &In : Each.Inputs) {
      Cover(All.InOrder[In.From].Needed, Each.Needed, In.At);
      Cover(All.Margin, Each.Needed, In.At);
    }
}

/// What other threads have made can be read from the next row on, after a
/// barrier.
static void findLags(Sweeps &All) {
  for (Sweeps::Sweep &Each : All.InOrder) {
    for (const Sweeps::Input &In : Each.Inputs)
      Each.Lag = std::max(Each.Lag, All.InOrder[In.From].Lag + In.At.High[0] +
                                        In.At.crosses());
    for (const Sweeps::Input &In : Each.Inputs) {
      Sweeps::Sweep &From = All.InOrder[In.From];
      int64_t Rows = Each.Lag - In.At.Low[0] - From.Lag + 1;
      if (In.At.crosses())
        From.SharedRows =
            std::max(From.SharedRows, int64_t(PowerOf2Ceil(Rows)));
      else
        From.OwnRows = std::max(From.OwnRows, Rows);
    }
  }
}

/// Without a second copy, no block may read a cell that another one writes.
static bool worksInPlace(const Sweeps &All) {
  return all_of(All.InOrder, [&](const Sweeps::Sweep &Each) {
    if (Each.Stmt)
      return Each.IsStored || All.Fields[Each.FieldId].Dims.empty();
    return !Each.Needed.crosses() && !Each.Needed.width(0);
  });
}

std::optional<FusedKernel> SweepFuser::forSteps(int64_t Steps) {
  Sweeps All = Common;
  All.Steps = Steps;
  if (Steps * Order.size() > MaxSweeps || !chain(All))
    return std::nullopt;
  findMargins(All);
  findLags(All);
  ArrayRef<int64_t> Sides(BlockSides[Rank - 2], Rank);
  double Waste = 1 + double(All.Margin.width(0)) / double(Sides[0]);
  All.Strip = {Sides[0]};
  for (size_t Dim : seq<size_t>(1, Rank)) {
    All.Strip.push_back(Sides[Dim] - All.Margin.width(Dim));
    if (2 * All.Strip[Dim] < Sides[Dim])
      return std::nullopt;
    Waste *= double(Sides[Dim]) / double(All.Strip[Dim]);
  }

  int64_t Bytes = 0;
  // Those that are only read are at hand for all sweeps once one has had them.
  double Moves = arraysMoved(Order, false);
  for (unsigned Id : make_first_range(Axes))
    Moves -= !Axes[Id].empty() && any_of(Order, [&](unsigned Stmt) {
      return any_of(S.Statements[Stmt].Reads,
                    [&](const Access &A) { return A.ArrayId == Id; });
    });
  for (const Sweeps::Sweep &Each : All.InOrder) {
    Type *Ty = All.Fields[Each.FieldId].Cell.Ty;
    Bytes += Each.SharedRows * product_of(Sides.drop_front()) *
             (Ty->isPointerTy() ? 8 : divideCeil(Ty->getScalarSizeInBits(), 8));
    Moves += !Each.Stmt || Each.IsStored;
  }
  // A strip has far fewer threads, which a saved launch alone does not pay for.
  if (Bytes > SharedBytes || Moves >= PlainMoves * double(Steps) ||
      (!All.Time && !worksInPlace(All)))
    return std::nullopt;
  Kernel K{};
  K.Width = Sides.back();
  K.Height = Rank > 2 ? Sides[1] : 1;
  K.Fused = All;
  return FusedKernel{K, MemoryShare * Moves / (PlainMoves * double(Steps)) +
                            (1 - MemoryShare) * Waste};
}

std::optional<FusedKernel> fuseSweeps(const Scop &S, ArrayRef<Kernel> Parts,
                                      const Axis *Time) {
  SweepFuser Fuser(S, Time);
  if (!Fuser.describe(Parts))
    return std::nullopt;
  std::optional<FusedKernel> Best;
  for (int64_t Steps :
       ArrayRef(FusedSteps).take_back(Time ? std::size(FusedSteps) : 1)) {
    std::optional<FusedKernel> Next = Fuser.forSteps(Steps);
    if (Next && Best && Next->Share >= Best->Share)
      break;
    if (Next)
      Best = Next;
  }
  return Best;
}

} // namespace polyloom
