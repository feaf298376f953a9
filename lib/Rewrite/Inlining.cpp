// A stage that is cheap, or that is read once, need not be stored: its readers
// repeat its operations. Where its borders have other statements than its
// inside, a reader picks by its place, and so gets an interior.

#include "Steps.h"
#include "polyloom/Model/DataFlow.h"
#include "polyloom/Model/Operands.h"
#include "polyloom/Model/Pipelines.h"
#include "polyloom/Model/Sizes.h"

#include "llvm/IR/Constants.h"

using namespace llvm;

namespace polyloom {

/// In operations for each cell: what storing a stage costs, and a division or a
/// call.
constexpr int StoreWork = 7, SlowWork = 12;
/// The most nodes that a statement may get, and the most cases of one read.
constexpr size_t MaxInlinedNodes = 600, MaxReadCases = 6;

namespace {
/// In the instances Where, a read finds what the instance At of Stmt wrote.
struct Case {
  isl::set Where;
  unsigned Stmt;
  isl::multi_aff At;
};

/// The usual case of a read is the first.
struct Replacement {
  unsigned Stmt, ReadId;
  std::vector<Case> Cases;
  /// Whether some instances find what no statement wrote.
  bool IsExposed = false;
};

class Inliner {
public:
  Inliner(Scop &S, unsigned ArrayId)
      : S(S), Id(ArrayId), Depth(reachOf(S, ArrayId).value().Depth),
        Writes(writesTo(S, Id)), Reads(readsOf(S, Id)) {}
  bool run();

private:
  bool isMovable(const Statement &Producer) const;
  bool pays() const;
  void assumeConforming();
  bool keepsOperands(const Source &From, unsigned Reader) const;
  std::optional<Replacement> replacementOf(const Effect &Read) const;
  unsigned compute(const Case &C, bool IsUsual, Statement &Into) const;
  void replace(Statement &Reader, ArrayRef<Replacement> All);

  Scop &S;
  unsigned Id, Depth;
  Effects Writes, Reads;
};
} // namespace

bool Inliner::isMovable(const Statement &Producer) const {
  return !Producer.Guard && !Producer.setsErrno() &&
         all_of(Producer.accesses(), [&](const Access &A) {
           return !A.Address && A.Cells == 1 &&
                  S.Arrays[A.ArrayId].Depth <= Depth &&
                  (A.ArrayId != Id || &A == &Producer.Write);
         });
}

static int workOf(const Statement &Stmt) {
  std::vector<bool> Runs(Stmt.Nodes.size());
  Runs[Stmt.Value] = true;
  int Work = 0;
  for (size_t Index = Runs.size(); Index-- > 0;) {
    const Node &N = Stmt.Nodes[Index];
    if (!Runs[Index])
      continue;
    for (unsigned Operand :
         N.Straightens ? ArrayRef(N.Operands[1]) : ArrayRef(N.Operands))
      Runs[Operand] = true;
    Work += isSlow(N) ? SlowWork : N.K == Node::Read || N.K == Node::Op;
  }
  return Work;
}

bool Inliner::pays() const {
  int Work = 0;
  unsigned Loops = 0;
  for (const Effect &Write : Writes) {
    Work = std::max(Work, workOf(S.Statements[Write.Stmt]));
    Loops = std::max(Loops, S.Statements[Write.Stmt].depth());
  }
  int Times = 0;
  for (const Effect &Read : Reads) {
    // A further loop would repeat the work any number of times.
    unsigned Around = S.Statements[Read.Stmt].depth();
    if (Around > Loops)
      return false;
    Times += Around == Loops;
  }
  return (Times - 1) * Work <= Times + StoreWork;
}

/// Arrays that are combined have lengths of their own in Fortran. If a stage is
/// read as far as it is written when those are equal, they are taken to be.
void Inliner::assumeConforming() {
  auto CellsOf = [&](ArrayRef<Effect> Uses) {
    isl::set All = cellsOf(S, Uses[0]).range();
    for (const Effect &Use : drop_begin(Uses))
      All = All.unite(cellsOf(S, Use).range());
    return All.intersect_params(S.Context).coalesce();
  };
  isl::set Written = CellsOf(Writes), Read = CellsOf(Reads);
  SmallVector<isl::set> Excesses = {Read.subtract(Written).params()};
  if (Writes.size() > 1)
    Excesses.push_back(Written.subtract(Read).params());
  for (const isl::set &Excess : Excesses) {
    if (Excess.is_empty() ||
        !Excess.is_disjoint(sampleParameters(S, UsualLength)))
      continue;
    isl::set Rest = S.Context.subtract(Excess).coalesce();
    if (Rest.n_basic_set() > S.Context.n_basic_set())
      continue;
    S.assumeForm(Excess, S.Arrays[Id].Name +
                             " is read in another shape than it is written");
    S.Context = Rest;
  }
}

/// Whether what the producer read is still there when \p Reader runs.
bool Inliner::keepsOperands(const Source &From, unsigned Reader) const {
  unsigned Begin = startOfNest(S, From.Stmt, Depth),
           End = endOfNest(S, Reader, Depth);
  for (const Effect &Operand : effectsOf(S, From.Stmt))
    for (const Effect &Write :
         Operand.writes() ? Effects() : writesTo(S, Operand.Cells->ArrayId))
      if (Write.Stmt >= Begin && Write.Stmt < End &&
          !conflictsOf(S, Operand, Write, Depth)
               .apply_range(S.runsBefore(Write.Stmt, Reader, Depth))
               .is_disjoint(From.Pairs))
        return false;
  return true;
}

std::optional<Replacement> Inliner::replacementOf(const Effect &Read) const {
  const Statement &Reader = S.Statements[Read.Stmt];
  Replacement New{Read.Stmt, unsigned(Read.Cells - Reader.Reads.data())};
  isl::set All = Reader.Domain.intersect_params(S.Context), Left = All;
  for (const Source &From : sourcesOf(S, Read, Depth)) {
    if (S.Statements[From.Stmt].Write.Ty != Read.Cells->Ty ||
        !keepsOperands(From, Read.Stmt))
      return std::nullopt;
    From.Pairs.reverse().coalesce().as_pw_multi_aff().foreach_piece(
        [&](const isl::set &Where, const isl::multi_aff &At) {
          New.Cases.push_back({Where, From.Stmt, At});
        });
    Left = Left.subtract(From.Pairs.range());
  }
  New.IsExposed = !Left.is_empty();
  // An earlier iteration may have written it.
  if (New.Cases.size() > MaxReadCases ||
      (New.IsExposed && Depth > S.Arrays[Id].Depth))
    return std::nullopt;
  if (New.Cases.size() > 1)
    if (std::optional<Middle> M =
            middleOf(All.intersect_params(sampleParameters(S, UsualLength))))
      std::stable_partition(
          New.Cases.begin(), New.Cases.end(),
          [&](const Case &C) { return !M->Point.is_disjoint(C.Where); });
  for (Case &C : New.Cases)
    C.Where = C.Where.coalesce().gist(All);
  return New;
}

/// Appends the producer's nodes to \p Into, and returns its value.
unsigned Inliner::compute(const Case &C, bool IsUsual, Statement &Into) const {
  Statement Producer = S.Statements[C.Stmt];
  Producer.substitute(C.At);
  unsigned Offset = Into.Nodes.size();
  for (Node N : Producer.Nodes) {
    for (unsigned &Operand : N.Operands)
      Operand += Offset;
    N.Straightens &= IsUsual;
    if (N.K == Node::Read) {
      Access A = Producer.Reads[std::exchange(N.Id, Into.Reads.size())];
      unsigned Outer = S.Arrays[A.ArrayId].Depth;
      copy(S.temporaryAccess(A.ArrayId, Into.depth()).Subscripts,
           MutableArrayRef(A.Subscripts).take_front(Outer).begin());
      Into.Reads.push_back(A);
    }
    Into.Nodes.push_back(N);
  }
  return Offset + Producer.Value;
}

void Inliner::replace(Statement &Reader, ArrayRef<Replacement> All) {
  std::vector<Node> Old = std::exchange(Reader.Nodes, {});
  auto Add = [&](const Node &N) {
    Reader.Nodes.push_back(N);
    return unsigned(Reader.Nodes.size() - 1);
  };
  // The nodes that the interior evaluates.
  std::vector<bool> IsUsual(Old.size(), true);
  for (const Node &N : reverse(Old))
    for (auto [Rank, Operand] : enumerate(N.Operands))
      if (!IsUsual[&N - Old.data()] || (N.Straightens && Rank == 2))
        IsUsual[Operand] = false;
  std::vector<unsigned> Moved;
  for (Node N : Old) {
    const auto *New = find_if(All, [&](const Replacement &R) {
      return N.K == Node::Read && R.ReadId == N.Id;
    });
    for (unsigned &Operand : N.Operands)
      Operand = Moved[Operand];
    if (New == All.end()) {
      Moved.push_back(Add(N));
      continue;
    }
    std::optional<unsigned> Value;
    if (New->IsExposed || New->Cases.empty()) {
      // New memory may hold anything.
      if (!S.Arrays[Id].isLiveIn()) {
        N = {Node::Fixed, N.Ty, unsigned(S.Invariants.size())};
        S.Invariants.push_back(
            {Invariant::LiveIn, N.Ty, Constant::getNullValue(N.Ty)});
        S.Invariants.back().Name = "0";
      }
      Value = Add(N);
    }
    for (const Case &C : reverse(New->Cases)) {
      bool IsMain = &C == New->Cases.data() && IsUsual[Moved.size()];
      unsigned Here = compute(C, IsMain, Reader);
      if (Value) {
        Node Test{Node::Test, Type::getInt1Ty(N.Ty->getContext())};
        Test.Set = C.Where;
        Node Pick{Node::Pick, N.Ty, 0, {Add(Test), Here, *Value}};
        Pick.Straightens =
            IsMain && C.Where.n_basic_set() == 1 && !C.Where.involves_locals();
        Here = Add(Pick);
      }
      Value = Here;
    }
    Moved.push_back(*Value);
  }
  Reader.Value = Moved[Reader.Value];
  if (Reader.Guard)
    Reader.Guard = Moved[*Reader.Guard];
  for (Access &A : Reader.accesses())
    if (A.Address)
      A.Address = Moved[*A.Address];
  Reader.dropUnusedNodes();
}

bool Inliner::run() {
  if (Writes.empty() ||
      (!Reads.empty() &&
       endOfNest(S, Writes.back().Stmt, Depth) > Reads.front().Stmt) ||
      any_of(Reads, [](const Effect &E) { return E.Cells->Cells != 1; }) ||
      !all_of(Writes,
              [&](auto &E) { return isMovable(S.Statements[E.Stmt]); }) ||
      !pays())
    return false;
  if (!Reads.empty())
    assumeConforming();
  std::map<unsigned, std::vector<Replacement>> ByReader;
  std::map<unsigned, size_t> Added;
  for (const Effect &Read : Reads) {
    std::optional<Replacement> New = replacementOf(Read);
    if (!New)
      return false;
    for (const Case &C : New->Cases)
      Added[Read.Stmt] += S.Statements[C.Stmt].Nodes.size();
    if (Added[Read.Stmt] + S.Statements[Read.Stmt].Nodes.size() >
        MaxInlinedNodes)
      return false;
    ByReader[Read.Stmt].push_back(*New);
  }
  for (const auto &[Reader, All] : ByReader)
    replace(S.Statements[Reader], All);
  erase_if(S.Statements,
           [&](const Statement &Stmt) { return Stmt.Write.ArrayId == Id; });
  return true;
}

bool inlineStages(Scop &S) {
  bool Changed = false;
  // Each stage is judged with those before it inside.
  SmallVector<std::pair<unsigned, unsigned>> Order;
  for (auto [Id, A] : enumerate(S.Arrays))
    if (std::optional<Reach> Users = A.IsStage ? reachOf(S, Id) : std::nullopt)
      Order.push_back({Users->First, Id});
  sort(Order);
  for (unsigned Id : make_second_range(Order))
    if (!reachOf(S, Id) || Inliner(S, Id).run()) {
      S.Arrays[Id].IsStage = false;
      Changed = S.HasInlined = true;
    }
  for (Statement &Stmt : S.Statements)
    if (Changed)
      Stmt.Domain = Stmt.Domain.gist_params(S.Context).coalesce();
  return Changed;
}

} // namespace polyloom
