// Each mapping here both prints and parses. Parsing checks only that a plan
// refers to things that exist; the rest is left to the legality check.

#include "polyloom/Plan/PlanText.h"

#include "polyloom/Model/Dependences.h"
#include "polyloom/Model/Printing.h"
#include "polyloom/Plan/JScop.h"
#include "polyloom/Rewrite/Rewrite.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/YAMLTraits.h"

using namespace llvm;
using namespace polyloom;

namespace {

constexpr unsigned TextVersion = 1;
/// YAML's parser recurses on indentation.
constexpr size_t MaxIndent = 512;

/// An item of a list that is written on one line.
struct Word {
  std::string Text;
};
/// Text of several lines.
struct Lines {
  std::string Text;
};
struct NestText : PlanFile::Header {
  std::optional<std::vector<Plan>> Plans;
  bool ShortLoops = false, Timed = false;
  std::optional<Lines> Gpu;
};
/// Text has no counts; they are worked out again.
struct ExtentText {
  std::optional<SizeTest::Extent> E;
};
/// The storage of one temporary.
struct Placed {
  unsigned Array = 0;
  Storage Place;
};

struct TextState {
  /// Without a Scop, and in all documents but this one, only headers are read.
  const Scop *S = nullptr;
  size_t Wanted = 0, Count = 0;
  Plan *Current = nullptr;
  /// The axes down to the current node.
  SmallVector<const Axis *> Axes;
  std::string Error;
};

} // namespace

static TextState &stateOf(yaml::IO &Y) {
  return *static_cast<TextState *>(Y.getContext());
}

/// Stops at the first error, which may be one of YAML's own.
static void expectText(yaml::IO &Y, bool Holds, const Twine &Otherwise = "") {
  if (!Holds && !Y.outputting())
    Y.setError(Otherwise);
  if (!stateOf(Y).Error.empty())
    throw Unsupported(stateOf(Y).Error);
}

template <typename T>
static void mapNumber(yaml::IO &Y, const char *Key, T &Value, int64_t Least,
                      int64_t Most, std::optional<int64_t> Default = {}) {
  auto Number = int64_t(Value);
  Default ? Y.mapOptional(Key, Number, *Default) : Y.mapRequired(Key, Number);
  expectText(Y, Number >= Least && Number <= Most,
             formatv("'{0}' must be from {1} to {2}", Key, Least, Most));
  Value = T(Number);
}

/// The number in \p Text, if that is \p Prefix and a number below \p End.
static unsigned numberIn(yaml::IO &Y, StringRef Text, StringRef Prefix,
                         size_t End, StringRef What) {
  unsigned Index = 0;
  StringRef Digits = Text;
  expectText(Y,
             Digits.consume_front(Prefix) && !Digits.getAsInteger(10, Index) &&
                 Index < End && Digits == utostr(Index),
             "there is no " + What + " '" + Text + "' here");
  return Index;
}

static unsigned statementIn(yaml::IO &Y, StringRef Text) {
  return numberIn(Y, Text, "S", stateOf(Y).S->Statements.size(), "statement");
}

/// The iterator that advances comes last. Without one it is in parentheses.
static std::string positionText(const Position &P) {
  std::string Text;
  auto Add = [&](int64_t Factor, const std::string &Name) {
    Text += Factor < 0     ? (Text.empty() ? "-" : " - ")
            : Text.empty() ? ""
                           : " + ";
    Text +=
        (std::abs(Factor) == 1 && !Name.empty() ? ""
                                                : itostr(std::abs(Factor))) +
        Name;
  };
  for (auto [Dim, Factor] : enumerate(P.Factors))
    if (Factor && Dim != P.Dim)
      Add(Factor, "i" + utostr(Dim));
  if (P.Dim)
    Add(P.Factors[*P.Dim], "i" + utostr(*P.Dim));
  bool IsFixed = !P.Dim && !Text.empty();
  if (P.Shift || Text.empty())
    Add(P.Shift, "");
  return IsFixed ? "(" + Text + ")" : Text;
}

static Position positionIn(yaml::IO &Y, StringRef Text, unsigned Depth) {
  Position P;
  P.Factors.resize(Depth);
  StringRef Rest = Text;
  bool IsFixed = Rest.starts_with("(") && Rest.consume_back(")");
  Rest = Rest.drop_front(IsFixed);
  Regex Term("^ *([-+]?) *([0-9]{0,12})( ?\\*? ?(i[0-9]+))? *");
  for (bool First = true; First || !Rest.empty(); First = false) {
    SmallVector<StringRef, 5> Parts;
    expectText(Y,
               Term.match(Rest, &Parts) && (First || !Parts[1].empty()) &&
                   !(Parts[2].empty() && Parts[4].empty()),
               "'" + Text + "' is no position such as '2i0 + i1 - 1'");
    Rest = Rest.drop_front(Parts[0].size());
    int64_t Value = Parts[2].empty() ? 1 : std::stoll(Parts[2].str());
    if (!Parts[4].empty())
      P.Dim = numberIn(Y, Parts[4], "i", Depth, "iterator");
    int64_t &Sum = Parts[4].empty() ? P.Shift : P.Factors[*P.Dim];
    Sum += Parts[1] == "-" ? -Value : Value;
    expectText(
        Y, std::abs(Sum) <= (Parts[4].empty() ? MaxPositionShift : MaxFactor),
        formatv("factors are limited to {0}, and shifts to {1}", MaxFactor,
                MaxPositionShift));
  }
  if (IsFixed || (P.Dim && !P.Factors[*P.Dim]))
    P.Dim.reset();
  return P;
}

/// Reads instances of \p Stmt, on the parameters and on the origins above.
static isl::set instancesIn(yaml::IO &Y, const std::string &Text,
                            const Statement &Stmt) {
  const TextState &State = stateOf(Y);
  std::optional<isl::set> Set = parseIsl<isl::set>(State.S->ctx(), Text);
  expectText(Y,
             Set && Set->tuple_dim() == Stmt.depth() &&
                 isl_set_is_wrapping(Set->get()) == isl_bool_false &&
                 isl_set_is_params(Set->get()) == isl_bool_false &&
                 isl_set_has_tuple_id(Set->get()) == isl_bool_false,
             formatv("'{0}' is not in isl's notation, or no set of {1} "
                     "iterators without a name",
                     Text, Stmt.depth()));
  // Larger factors or constants could overflow in a loop's bounds.
  expectText(Y, !Regex("[0-9]{7} ?[a-z*]|[0-9]{14}").match(toString(*Set)),
             "'" + Text + "' has too large a number");
  for (const std::string &Name : parametersOf(*Set))
    if (Name[0] == originName(0)[0])
      numberIn(Y, Name, "o", State.Axes.size(), "origin");
    else
      numberIn(Y, Name, "p", State.S->Parameters.size(), "parameter");
  return *Set;
}

/// As isl prints it after reading it, which sorts its constraints.
static std::string instancesText(const isl::set &Set) {
  return toString(isl::set(Set.ctx(), toString(Set)));
}

template <> struct yaml::ScalarTraits<Word> {
  static void output(const Word &W, void *, raw_ostream &OS) { OS << W.Text; }
  static StringRef input(StringRef Text, void *, Word &W) {
    W.Text = Text;
    return "";
  }
  static QuotingType mustQuote(StringRef) { return QuotingType::None; }
};
template <> struct yaml::BlockScalarTraits<Lines> {
  static void output(const Lines &L, void *, raw_ostream &OS) { OS << L.Text; }
  static StringRef input(StringRef Text, void *, Lines &L) {
    L.Text = Text;
    return "";
  }
};
LLVM_YAML_IS_FLOW_SEQUENCE_VECTOR(Word)
LLVM_YAML_IS_SEQUENCE_VECTOR(polyloom::Axis)
LLVM_YAML_IS_SEQUENCE_VECTOR(polyloom::ScheduleTree)
LLVM_YAML_IS_SEQUENCE_VECTOR(ExtentText)
LLVM_YAML_IS_SEQUENCE_VECTOR(polyloom::Plan)
LLVM_YAML_IS_SEQUENCE_VECTOR(Placed)
LLVM_YAML_IS_SEQUENCE_VECTOR(polyloom::StrideOf)
LLVM_YAML_IS_DOCUMENT_LIST_VECTOR(NestText)

/// Maps \p Items as a list of the words that \p Print makes and \p Parse reads.
template <typename List, typename Printer, typename Parser>
static void mapWords(yaml::IO &Y, const char *Key, List &Items, Printer Print,
                     Parser Parse) {
  std::vector<Word> Words;
  for (const auto &Item : Items)
    Words.push_back({Print(Item)});
  Y.mapOptional(Key, Words);
  if (!Y.outputting())
    for (const Word &W : Words)
      Items.push_back(Parse(Y, W.Text));
}

template <> struct yaml::MappingTraits<Axis> {
  static const bool flow = true; // NOLINT(readability-identifier-naming)
  static void mapping(IO &Y, Axis &A) {
    for (auto [Index, Stmt] : enumerate(stateOf(Y).S->Statements)) {
      Word At{A.At.count(Index) ? positionText(A.At[Index]) : ""};
      if (!Y.outputting() || !At.Text.empty())
        Y.mapOptional(statementName(Index).c_str(), At);
      if (!Y.outputting() && !At.Text.empty())
        A.At[Index] = positionIn(Y, At.Text, Stmt.depth());
    }
    mapNumber(Y, "step", A.Step, 1, MaxStep, 1);
  }
};

template <> struct yaml::MappingTraits<ExtentText> {
  static const bool flow = true; // NOLINT(readability-identifier-naming)
  static void mapping(IO &Y, ExtentText &Text) {
    const Scop &S = *stateOf(Y).S;
    std::optional<SizeTest::Extent> &E = Text.E;
    Word Name{E ? statementName(E->Stmt) : ""}, Sum;
    for (unsigned Dims = E ? E->Dims : 0; Dims; Dims &= Dims - 1)
      Sum.Text += (Sum.Text.empty() ? "i" : " + i") + itostr(countr_zero(Dims));
    int64_t Most = E ? E->Most : 0;
    Y.mapRequired("of", Name);
    Y.mapRequired("count", Sum);
    mapNumber(Y, "cut-to", Most, 0, ParameterLimit, 0);
    if (!E) {
      unsigned Stmt = statementIn(Y, Name.Text), Dims = 0;
      for (StringRef Iterator : split(Sum.Text, '+'))
        Dims |= 1U << numberIn(Y, Iterator.trim(), "i",
                               S.Statements[Stmt].depth(), "iterator");
      expectText(Y, Dims, "it counts no iterator");
      E.emplace(S, Stmt, Dims, Most);
    }
    mapNumber(Y, "least", E->Least, 0, ParameterLimit, 1);
    Y.mapOptional("in-volume", E->CountsToVolume, true);
  }
};

template <> struct yaml::MappingTraits<SizeTest> {
  static void mapping(IO &Y, SizeTest &Test) {
    std::vector<ExtentText> Extents;
    for (const SizeTest::Extent &E : Test.Extents)
      Extents.push_back({E});
    Y.mapRequired("extents", Extents);
    expectText(Y, true);
    for (const ExtentText &Read : drop_begin(Extents, Test.Extents.size()))
      Test.Extents.push_back(*Read.E);
    mapNumber(Y, "least-volume", Test.LeastVolume, 0, INT64_MAX, 0);
    mapNumber(Y, "most-volume", Test.MostVolume, 0, INT64_MAX, 0);
  }
};

template <> struct yaml::MappingTraits<StrideOf> {
  static const bool flow = true; // NOLINT(readability-identifier-naming)
  static void mapping(IO &Y, StrideOf &Stride) {
    ArrayRef<Array> Arrays = stateOf(Y).S->Arrays;
    mapNumber(Y, "array", Stride.ArrayId, 0, int64_t(Arrays.size()) - 1);
    const Array &A = Arrays[Stride.ArrayId];
    expectText(Y, A.K != Array::Temporary, "a temporary has no strides");
    mapNumber(Y, "subscript", Stride.Subscript, A.firstStrided(),
              int64_t(A.Strides.size()) - 1);
  }
};

static void mapSizes(yaml::IO &Y, const char *Key, SizeTest &Test) {
  if (!Y.outputting() || !Test.Extents.empty())
    Y.mapOptional(Key, Test);
}

template <> struct yaml::ScalarEnumerationTraits<Sharing::Kind> {
  static void enumeration(IO &Y, Sharing::Kind &K) {
    Y.enumCase(K, "boxes", Sharing::Boxes);
    Y.enumCase(K, "wavefront", Sharing::Wavefront);
    Y.enumCase(K, "trapezoids", Sharing::Trapezoids);
    Y.enumCase(K, "product", Sharing::Product);
  }
};

template <> struct yaml::MappingTraits<Sharing> {
  static void mapping(IO &Y, Sharing &How) {
    Y.mapRequired("share", How.K);
    Y.mapOptional("axes", How.Axes);
    Y.mapOptional("even", How.Even, true);
    mapWords(Y, "reductions", How.Reductions, statementName, statementIn);
  }
};

template <> struct yaml::MappingTraits<Threading> {
  static void mapping(IO &Y, Threading &Team) {
    mapNumber(Y, "least-threads", Team.LeastThreads, 2, INT32_MAX, 2);
    mapSizes(Y, "per-thread", Team.PerThread);
    mapSizes(Y, "rows", Team.Rows);
  }
};

template <> struct yaml::MappingTraits<Placed> {
  static const bool flow = true; // NOLINT(readability-identifier-naming)
  static void mapping(IO &Y, Placed &P) {
    using Copies = Storage::Copies;
    static const StringRef Kinds[] = {"one", "lanes", "tile", "all"};
    const TextState &State = stateOf(Y);
    mapNumber(Y, "array", P.Array, 0, int64_t(State.S->Arrays.size()) - 1);
    auto Print = [&](const Copies &C) {
      size_t Level = find(State.Axes, C.Along) - State.Axes.begin();
      return Kinds[C.K].str() + (C.Along ? " " + originName(Level) : "");
    };
    auto Parse = [&](IO &, StringRef Text) {
      auto [Kind, Origin] = Text.split(' ');
      Copies C{Copies::Kind(
          std::min<size_t>(find(Kinds, Kind) - Kinds, Copies::All))};
      if (C.K == Copies::PerLane || C.K == Copies::PerTile)
        C.Along =
            State.Axes[numberIn(Y, Origin, "o", State.Axes.size(), "axis")];
      expectText(Y, Print(C) == Text,
                 "'" + Text + "' is none of one, lanes oN, tile oN and all");
      return C;
    };
    mapWords(Y, "copies", P.Place.Dims, Print, Parse);
    mapNumber(Y, "rows", P.Place.Rows, 0, MaxStep, 0);
    Y.mapOptional("in-registers", P.Place.InRegisters, false);
    Y.mapOptional("shared", P.Place.Shared, false);
  }
};

/// The temporaries that \p Scope reuses, or that nothing does.
static void mapStorage(yaml::IO &Y, const ScheduleNode *Scope) {
  StorageMap &All = stateOf(Y).Current->Temporaries;
  std::vector<Placed> Here;
  for (const auto &[Id, Place] : All)
    if (Y.outputting() && Place.Scope == Scope && !Place.Fleeting)
      Here.push_back({Id, Place});
  if (!Y.outputting() || !Here.empty())
    Y.mapOptional("storage", Here);
  for (Placed &P : Here) {
    P.Place.Scope = Scope;
    expectText(Y, Y.outputting() || All.emplace(P.Array, P.Place).second,
               "array " + Twine(P.Array) + " has its storage twice");
  }
}

template <> struct yaml::MappingTraits<ScheduleNode::Product> {
  static const bool flow = true; // NOLINT(readability-identifier-naming)
  static void mapping(IO &Y, ScheduleNode::Product &P) {
    for (auto [Key, Dim] :
         {std::pair("row", &P.Row), {"column", &P.Column}, {"depth", &P.Depth}})
      mapNumber(Y, Key, *Dim, 0, INT32_MAX);
    for (auto [Key, Size] : {std::pair("tile-rows", &P.TileRows),
                             {"tile-columns", &P.TileColumns},
                             {"block-rows", &P.BlockRows},
                             {"block-columns", &P.BlockColumns},
                             {"block-depth", &P.BlockDepth}})
      mapNumber(Y, Key, *Size, 1, 2 * MaxStep);
  }
};

/// It is only printed.
static void mapKernel(yaml::IO &Y, const Kernel &K) {
  auto Show = [&](const char *Key, int64_t Value) {
    Y.mapRequired(Key, Value);
  };
  Show("thread-loops", int64_t(K.band().size()));
  Show("block-width", K.Width);
  Show("block-height", K.Height);
  if (K.Fused)
    Show("fused-steps", K.Fused->Steps);
  if (!K.Folds.empty())
    Show("shared-cells", int64_t(K.Folds.size()));
  if (bool OnHost = K.OnHost)
    Y.mapRequired("on-host", OnHost);
  if (!K.Staged)
    return;
  Axis Slices = K.Staged->Slices;
  std::vector<Word> Arrays;
  for (const Staging::Tile &T : K.Staged->Tiles)
    Arrays.push_back({utostr(T.ArrayId)});
  Y.mapRequired("slices", Slices);
  Y.mapRequired("staged-arrays", Arrays);
}

template <> struct yaml::ScalarEnumerationTraits<LaneOrder> {
  static void enumeration(IO &Y, LaneOrder &How) {
    Y.enumCase(How, "together", LaneOrder::Together);
    Y.enumCase(How, "in-turn", LaneOrder::InTurn);
    Y.enumCase(How, "tested", LaneOrder::Tested);
  }
};

template <> struct yaml::MappingTraits<ScheduleTree> {
  static void mapping(IO &Y, ScheduleTree &Tree) {
    if (!Y.outputting())
      Tree = std::make_shared<ScheduleNode>();
    // Printing changes nothing, and a parsed node has no other owner yet.
    auto &N = const_cast<ScheduleNode &>(*Tree);
    TextState &State = stateOf(Y);
    SaveAndRestore Above(State.Axes);
    mapKind(Y, N);
    expectText(Y, true);
    for (const Axis &A : N.Axes)
      State.Axes.push_back(&A);

    Plan &P = *State.Current;
    std::optional<Sharing> How;
    if (P.Team && P.Team->sharingOf(N))
      How = *P.Team->sharingOf(N);
    Y.mapOptional("threads", How);
    if (How && !Y.outputting())
      (P.Team ? *P.Team : P.Team.emplace()).Shared[&N] = *How;
    if (std::optional<unsigned> Index = P.kernelAt(N))
      mapKernel(Y, P.Kernels[*Index]);
    if (N.Axes.empty())
      return;
    mapStorage(Y, &N);
    N.Children.resize(1);
    Y.mapRequired("body", N.Children[0]);
    expectText(Y, true);
  }

  /// The key that names the kind of \p N, and those that only this kind has.
  static void mapKind(IO &Y, ScheduleNode &N) {
    static const StringRef Kinds[] = {"statement", "sequence", "loop",
                                      "register-tile", "contraction"};
    if (!Y.outputting()) {
      std::vector<StringRef> Keys = Y.keys();
      const auto *Kind =
          find_if(Kinds, [&](StringRef K) { return is_contained(Keys, K); });
      if (Kind == std::end(Kinds)) {
        SmallVector<unsigned> Stmts;
        mapWords(Y, "search", Stmts, statementName, statementIn);
        expectText(Y, !Stmts.empty(),
                   "a node needs one of the keys " +
                       join(ArrayRef(Kinds), ", ") + " and search");
        N = *ScheduleNode::open(Stmts);
        return;
      }
      N.K = ScheduleNode::Kind(Kind - Kinds);
    }
    const char *Key = Kinds[N.K].data();
    if (N.K == ScheduleNode::Sequence) {
      Y.mapRequired(Key, N.Children);
      expectText(Y, !N.Children.empty(), "a sequence must not be empty");
    } else if (N.K == ScheduleNode::Loop) {
      N.Axes.resize(1);
      Y.mapRequired(Key, N.Axes[0]);
      Y.mapOptional("parallel", N.Parallel, false);
      Y.mapOptional("long", N.Long, false);
      mapWords(Y, "promoted", N.Promoted, statementName, statementIn);
    } else if (N.K == ScheduleNode::RegisterTile) {
      Y.mapRequired(Key, N.Axes);
      expectText(Y, !N.Axes.empty(), "a register tile needs an axis");
    } else {
      std::string Name = Y.outputting() ? statementName(N.Stmt) : "";
      std::string Where = N.Instances ? instancesText(*N.Instances) : "";
      Y.mapRequired(Key, Name);
      Y.mapOptional("instances", Where, "");
      N.Stmt = statementIn(Y, Name);
      if (!Y.outputting() && !Where.empty())
        N.Instances = instancesIn(Y, Where, stateOf(Y).S->Statements[N.Stmt]);
    }
    if (N.K == ScheduleNode::Leaf)
      Y.mapOptional("lanes", N.Turns, LaneOrder::Together);
    if (N.K == ScheduleNode::Contraction)
      Y.mapRequired("shape", N.Shape);
    if (N.K >= ScheduleNode::Loop)
      mapNumber(Y, "lanes", N.Lanes, 1, MaxStep, 1);
  }
};

template <> struct yaml::ScalarEnumerationTraits<InstructionSet> {
  static void enumeration(IO &Y, InstructionSet &Set) {
    for (InstructionSet Each :
         {InstructionSet::Own, InstructionSet::Avx2, InstructionSet::Avx512})
      Y.enumCase(Set, nameOf(Each).str().c_str(), Each);
  }
};

template <> struct yaml::MappingTraits<Plan> {
  static void mapping(IO &Y, Plan &P) {
    TextState &State = stateOf(Y);
    State.Current = &P;
    Y.mapOptional("needs", P.Needs, InstructionSet::Own);
    mapSizes(Y, "sizes", P.Sizes);
    Y.mapOptional("odd-strides", P.OddStrides);
    Y.mapOptional("on-trial", P.OnTrial, false);
    Y.mapOptional("dense-data", P.NeedsDenseData, false);
    bool IfFaster = P.CpuSeconds.has_value();
    if (P.isOnGpu())
      Y.mapRequired("only-if-faster", IfFaster);
    Y.mapOptional("team", P.Team);
    mapStorage(Y, nullptr);
    if (!P.Root)
      P.Root = ScheduleNode::open(
          to_vector(seq<unsigned>(State.S->Statements.size())));
    Y.mapOptional("schedule", P.Root);
    expectText(Y,
               !P.Root->hasOpenPart() || (P.Temporaries.empty() &&
                                          (!P.Team || P.Team->Shared.empty())),
               "storage and threads need a schedule that leaves nothing to the "
               "search");
    expectText(Y, !P.NeedsDenseData || !State.S->Probes.empty(),
               "dense-data needs the rewrite probe-skips");
  }
};

template <> struct yaml::MappingTraits<NestText> {
  static void mapping(IO &Y, NestText &D) {
    TextState &State = stateOf(Y);
    unsigned Version = TextVersion;
    Y.mapRequired("version", Version);
    expectText(Y, Version == TextVersion,
               formatv("this Polyloom reads version {0}, not {1}", TextVersion,
                       Version));
    Y.mapOptional("file", D.Unit, "");
    Y.mapRequired("function", D.Function);
    Y.mapOptional("nest", D.Nest, "");

    std::optional<std::vector<Word>> Steps;
    if (D.Rewrites) {
      Steps.emplace();
      for (const std::string &Name : *D.Rewrites)
        Steps->push_back({Name});
    }
    Y.mapOptional("rewrites", Steps);
    if (Steps && !Y.outputting()) {
      D.Rewrites.emplace();
      for (const Word &W : *Steps) {
        expectText(Y,
                   any_of(allRewrites(),
                          [&](const Rewrite &R) { return R.Name == W.Text; }),
                   "there is no rewrite '" + W.Text + "'");
        D.Rewrites->push_back(W.Text);
      }
    }

    Y.mapOptional("short-loops", D.ShortLoops, false);
    Y.mapOptional("timed", D.Timed, false);
    bool InFull = State.S && State.Count++ == State.Wanted;
    if (InFull)
      Y.mapOptional("plans", D.Plans);
    if (!Y.outputting())
      Y.setAllowUnknownKeys(!InFull);
    Y.mapOptional("gpu", D.Gpu);
    if (!D.Plans)
      return;
    expectText(Y,
               std::is_partitioned(D.Plans->begin(), D.Plans->end(),
                                   std::mem_fn(&Plan::team)),
               "the plans with a team must come first");
    expectText(Y, D.Plans->size() <= Trials::MaxPlans || !D.Timed,
               formatv("at most {0} plans can be timed", Trials::MaxPlans));
    expectText(Y, D.Timed || none_of(*D.Plans, std::mem_fn(&Plan::OnTrial)),
               "a plan on trial needs 'timed: true'");
  }
};

static std::vector<NestText> documentsIn(StringRef Text, TextState State) {
  auto Keep = [](const SMDiagnostic &Problem, void *To) {
    if (std::string &Error = static_cast<TextState *>(To)->Error;
        Error.empty() && Problem.getKind() == SourceMgr::DK_Error)
      Error =
          formatv("line {0}: {1}", Problem.getLineNo(), Problem.getMessage());
  };
  yaml::Input Y(Text, &State, Keep, &State);
  std::vector<NestText> All;
  Y >> All;
  expectText(Y, true);
  if (Y.error())
    throw Unsupported("it is not YAML");
  return All;
}

template <typename T> static std::string yamlOf(const Scop &S, T Value) {
  std::string Text;
  raw_string_ostream OS(Text);
  TextState State{&S};
  yaml::Output Y(OS, &State, /*WrapColumn=*/0);
  Y << Value;
  // YAML's printer aligns values and leaves spaces at the ends of lines.
  std::string Tidy;
  for (StringRef Line : split(StringRef(Text)
                                  .drop_front(strlen("---\n"))
                                  .drop_back(strlen("\n...\n")),
                              '\n'))
    if (!Line.trim().empty())
      Tidy += Regex("^([- ]*[-a-z]+:) +").sub("\\1 ", Line).append("\n");
  return Tidy;
}

namespace polyloom {

PlanFile::PlanFile(StringRef Contents) {
  copy_if(Contents, std::back_inserter(Text), [](char C) { return C != '\r'; });
  if (!json::isUTF8(Text) || StringRef(Text).contains('\0'))
    throw Unsupported("it is not text in UTF-8");
  if (nestsTooDeeply(Text) || any_of(split(Text, '\n'), [](StringRef Line) {
        return Line.size() - Line.ltrim(" \t-?:").size() > MaxIndent;
      }))
    throw Unsupported("it is nested too deeply");
  for (const NestText &D : documentsIn(Text, {}))
    Headers.push_back(D);
}

void PlanFile::impose(const Header &Which, const Scop &S,
                      Constraints &Rules) const {
  size_t Index = &Which - Headers.data();
  NestText D = documentsIn(Text, {&S, Index})[Index];
  Rules.Plans = D.Plans;
  if (D.Plans) {
    Rules.AllowsShortLoops = D.ShortLoops;
    Rules.MayTime &= D.Timed;
  }
  if (D.Plans || D.Gpu)
    Rules.Mapping = D.Gpu.value_or(Lines()).Text;
}

std::string writeMapping(const Scop &S, const Plan &Gpu) {
  return yamlOf(S, Gpu);
}

std::string writePlans(StringRef Function, StringRef Nest, const Scop &S,
                       const Decision &Order, const Plan *Gpu, StringRef Unit) {
  std::string Legend;
  raw_string_ostream OS(Legend);
  for (unsigned Index = 0; Index < S.Parameters.size(); ++Index)
    OS << "# " << Scop::parameterName(Index) << ": "
       << parameterText(S, Scop::parameterName(Index)) << "\n";
  for (auto [Id, A] : enumerate(S.Arrays))
    OS << "# array " << Id << ": " << A.Name << "\n";
  for (auto [Index, Stmt] : enumerate(S.Statements)) {
    SmallVector<std::string> Iterators;
    for (unsigned Dim = 0; Dim < Stmt.depth(); ++Dim)
      Iterators.push_back("i" + utostr(Dim));
    OS << "# " << statementName(Index) << ": " << S.sourceOf(Stmt, Iterators)
       << "\n";
  }
  NestText D{{Function.str(), Nest.str(), Order.Rewrites, Unit.str()},
             Order.Chosen,
             !Order.Short.Counts.empty(),
             Order.Timed.has_value()};
  if (Gpu)
    D.Gpu = {writeMapping(S, *Gpu)};
  return "---\n" + json::fixUTF8(Legend) + yamlOf(S, D);
}

} // namespace polyloom
