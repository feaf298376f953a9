#include "polyloom/Plan/JScop.h"

#include "JsonField.h"

#include "polyloom/Model/Dependences.h"
#include "polyloom/Model/Printing.h"
#include "polyloom/Plan/ScheduleTree.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace polyloom {

constexpr int64_t FormatVersion = 1;
/// The parsers of JSON and of isl recurse on brackets.
constexpr unsigned MaxTimeDims = 64;

/// Rows has the coordinates that the nodes above give each statement.
static void collectTimes(const Scop &S, const ScheduleNode &N,
                         std::vector<SmallVector<isl::aff>> &Rows) {
  for (auto [Index, Child] : enumerate(N.Children)) {
    for (const ScheduleNode *Leaf : leavesOf(*Child)) {
      isl::space Space = setSpace(S.ctx(), S.Statements[Leaf->Stmt].depth());
      Rows[Leaf->Stmt].push_back(N.K == ScheduleNode::Sequence
                                     ? constantOn(Space, int64_t(Index))
                                     : N.Axes[0].At.at(Leaf->Stmt).on(Space));
    }
    collectTimes(S, *Child, Rows);
  }
}

std::vector<isl::multi_aff> sourceTimes(const Scop &S) {
  std::vector<SmallVector<isl::aff>> Rows(S.Statements.size());
  collectTimes(S, *originalSchedule(S), Rows);
  size_t Length = 0;
  for (const auto &Each : Rows)
    Length = std::max(Length, Each.size());
  std::vector<isl::multi_aff> Times;
  for (auto [Stmt, Each] : zip(S.Statements, Rows)) {
    isl::space Space = setSpace(S.ctx(), Stmt.depth());
    Each.resize(Length, constantOn(Space, 0));
    Times.push_back(tupleOf(Space, Each));
  }
  return Times;
}

/// Names depend on -g, so a file knows arrays and parameters by number, and has
/// their names only for its reader.
static std::string arrayName(size_t Id) { return "MemRef" + utostr(Id); }

static isl::set withAllParameters(const Scop &S, const isl::set &Set) {
  isl::space All = isl::space::unit(S.ctx());
  for (unsigned Index = 0; Index < S.Parameters.size(); ++Index)
    All = All.add_param(Scop::parameterName(Index));
  return isl::manage(isl_set_align_params(Set.copy(), All.release()));
}

static std::string relationText(const Scop &S, const isl::map &Map) {
  return toString(withAllParameters(S, Map.wrap()).unwrap());
}

/// The reads of statement \p Index, and then its write.
static std::vector<isl::map> relationsOf(const Scop &S, unsigned Index) {
  const Statement &Stmt = S.Statements[Index];
  std::vector<isl::map> Relations;
  for (const Access &A : Stmt.accesses())
    Relations.push_back(Stmt.relation(A)
                            .gist_domain(Stmt.Domain)
                            .set_domain_tuple(statementName(Index))
                            .set_range_tuple(arrayName(A.ArrayId)));
  return Relations;
}

static json::Array arraysOf(const Scop &S) {
  std::map<unsigned, json::Object> Arrays;
  for (const Statement &Stmt : S.Statements)
    for (const Access &A : Stmt.accesses())
      Arrays[A.ArrayId] = json::Object{
          {"name", arrayName(A.ArrayId)},
          {"sizes",
           std::vector<std::string>(Stmt.relation(A).range_tuple_dim(), "*")},
          {"type", formatv("{0}", *A.Ty)},
          {"variable", json::fixUTF8(S.Arrays[A.ArrayId].Name)}};
  json::Array List;
  for (json::Object &Each : make_second_range(Arrays))
    List.push_back(std::move(Each));
  return List;
}

static std::string textOf(const json::Object &File) {
  return formatv("{0:3}\n", json::Value(json::Object(File)));
}

static std::string checksumOf(const json::Object &File) {
  return utohexstr(xxh3_64bits(textOf(File)), /*LowerCase=*/true, 16);
}

std::string writeJScop(const Scop &S, StringRef Name) {
  json::Array Statements;
  unsigned LastLine = 0;
  for (auto [Index, Stmt, Time] : enumerate(S.Statements, sourceTimes(S))) {
    json::Array Accesses;
    for (const isl::map &Relation : relationsOf(S, Index))
      Accesses.push_back(json::Object{
          {"kind", Accesses.size() < Stmt.Reads.size() ? "read" : "write"},
          {"relation", relationText(S, Relation)}});
    SmallVector<std::string> Iterators;
    for (unsigned Dim = 0; Dim < Stmt.depth(); ++Dim)
      Iterators.push_back("i" + utostr(Dim));
    std::string Label = statementName(Index);
    Statements.push_back(json::Object{
        {"accesses", std::move(Accesses)},
        {"domain",
         toString(withAllParameters(S, withName(Stmt.Domain, Label)))},
        {"name", Label},
        {"schedule", relationText(S, Time.as_map().set_domain_tuple(Label))},
        {"source", json::fixUTF8(S.sourceOf(Stmt, Iterators))}});
    if (S.Loc && Stmt.Loc && Stmt.Loc->getFile() == S.Loc->getFile())
      LastLine = std::max({LastLine, S.Loc.getLine(), Stmt.Loc.getLine()});
  }
  json::Object Parameters;
  for (unsigned Index = 0; Index < S.Parameters.size(); ++Index)
    Parameters[Scop::parameterName(Index)] =
        json::fixUTF8(parameterText(S, Scop::parameterName(Index)));
  json::Object File{{"arrays", arraysOf(S)},
                    {"context", toString(withAllParameters(S, S.Context))},
                    {"name", Name},
                    {"parameters", std::move(Parameters)},
                    {"statements", std::move(Statements)},
                    {"version", FormatVersion}};
  if (S.Loc)
    File["location"] = json::fixUTF8(
        formatv("{0}:{1}-{2}", S.Loc->getFilename(), S.Loc.getLine(),
                std::max(LastLine, S.Loc.getLine()))
            .str());
  std::string Checksum = checksumOf(File);
  File["checksum"] = Checksum;
  return textOf(File);
}

bool isUneditedExport(StringRef Text) {
  if (nestsTooDeeply(Text))
    return false;
  std::optional<json::Value> Parsed = expectedToOptional(json::parse(Text));
  json::Object *File = Parsed ? Parsed->getAsObject() : nullptr;
  if (!File || textOf(*File) != Text)
    return false;
  // LLVM 21 cannot copy an object from which a key has been erased.
  json::Object Rest;
  for (const auto &[Key, Value] : *File)
    if (Key != "checksum")
      Rest[Key] = Value;
  return File->getString("checksum") == checksumOf(Rest);
}

/// Reads an isl::set or isl::map on the parameters of \p S.
template <typename T> static T parse(const Scop &S, const JsonField &F) {
  T Result = F.as<T>(S.ctx());
  isl::space Known = withAllParameters(S, S.Context).space();
  isl::space Space = Result.space();
  for (int I = 0; I < isl_space_dim(Space.get(), isl_dim_param); ++I)
    if (const char *Name =
            isl_space_get_dim_name(Space.get(), isl_dim_param, I);
        isl_space_find_dim_by_name(Known.get(), isl_dim_param, Name) < 0)
      F.refuse(Twine("the SCoP has no parameter '") + Name + "'; it has " +
               toString(Known.universe_set()));
  return Result;
}

static bool haveSameTuples(const isl::space &A, const isl::space &B) {
  return isl_space_has_equal_tuples(A.get(), B.get()) == isl_bool_true;
}

[[noreturn]] static void refuseChange(const JsonField &F, const Twine &Ours) {
  F.refuse("it differs from the program, which has " + Ours +
           "; only schedules can be changed");
}

static void checkAccesses(const Scop &S, unsigned Index, const JsonField &List,
                          const isl::set &Domain) {
  std::vector<isl::map> Ours = relationsOf(S, Index);
  std::vector<JsonField> Items = List.items();
  if (Items.size() != Ours.size())
    refuseChange(List, Twine(Ours.size()) + " accesses");
  for (auto [Position, Item, Relation] : enumerate(Items, Ours)) {
    StringRef Kind = Position + 1 < Ours.size() ? "read" : "write";
    if (Item["kind"].text() != Kind)
      refuseChange(Item["kind"], "a " + Kind);
    auto Theirs = parse<isl::map>(S, Item["relation"]);
    if (!haveSameTuples(Theirs.space(), Relation.space()) ||
        !Theirs.intersect_domain(Domain).is_equal(
            Relation.intersect_domain(Domain)))
      refuseChange(Item["relation"], relationText(S, Relation));
  }
}

static void checkArrays(const Scop &S, const JsonField &List) {
  json::Value Arrays = arraysOf(S);
  std::vector<JsonField> Ours = JsonField{&Arrays, ""}.items();
  for (const JsonField &Item : List.items()) {
    std::string Name = Item["name"].text();
    auto Same =
        find_if(Ours, [&](auto &A) { return A["name"].text() == Name; });
    if (Same == Ours.end())
      refuseChange(Item["name"], "no array " + Name);
    for (StringRef Key : {"sizes", "type"})
      if (Item[Key] && *Item[Key].Value != *(*Same)[Key].Value)
        refuseChange(Item[Key], formatv("{0}", *(*Same)[Key].Value));
  }
}

static Timing readStatement(const Scop &S, unsigned Index,
                            const JsonField &Entry) {
  isl::set Named = withName(S.Statements[Index].Domain, statementName(Index));
  isl::set Domain = Named.intersect_params(S.Context);
  if (JsonField F = Entry["domain"]) {
    auto Theirs = parse<isl::set>(S, F);
    if (!haveSameTuples(Theirs.space(), Domain.space()) ||
        !Theirs.intersect_params(S.Context).is_equal(Domain))
      refuseChange(F, toString(Named));
  }
  if (JsonField F = Entry["accesses"])
    checkAccesses(S, Index, F, Domain);

  JsonField F = Entry["schedule"];
  return {checkedTimes(F, parse<isl::map>(S, F), Domain), F.Path,
          statementName(Index)};
}

isl::map checkedTimes(const JsonField &F, isl::map Times,
                      const isl::set &Domain) {
  if (!haveSameTuples(Times.space().domain(), Domain.space()))
    F.refuse(formatv("expected a map from {0} with {1} iterators",
                     isl_set_get_tuple_name(Domain.get()), Domain.tuple_dim()));
  if (Times.range_tuple_dim() > MaxTimeDims)
    F.refuse("it has more than " + Twine(MaxTimeDims) + " dimensions");
  if (isl::set Left = Domain.subtract(Times.domain()); !Left.is_empty())
    F.refuse("it gives no time to " + toString(Left.gist(Domain)));
  // The domain's constraints would only make the times harder to take apart.
  if (!Times.is_single_valued())
    Times = Times.intersect_domain(Domain);
  if (!Times.is_single_valued())
    F.refuse("it gives some instances more than one time");
  return isl::manage(isl_map_reset_tuple_id(
      isl_map_reset_tuple_id(Times.flatten_range().release(), isl_dim_out),
      isl_dim_in));
}

void padTimes(MutableArrayRef<Timing> All) {
  unsigned Length = 0;
  for (const Timing &Each : All)
    Length = std::max(Length, Each.Times.range_tuple_dim());
  for (Timing &Each : All) {
    isl::space Line = setSpace(Each.Times.ctx(), Each.Times.domain_tuple_dim());
    while (Each.Times.range_tuple_dim() < Length)
      Each.Times =
          Each.Times
              .range_product(tupleOf(Line, {constantOn(Line, 0)}).as_map())
              .flatten_range();
  }
}

std::vector<Timing> readJScop(const Scop &S, StringRef Text) {
  json::Value Parsed = JsonField::parse(Text);
  JsonField Root{&Parsed, ""};
  if (JsonField F = Root["version"];
      F && F.Value->getAsInteger() != FormatVersion)
    F.refuse(formatv("this Polyloom reads version {0}, not {1}", FormatVersion,
                     *F.Value));

  std::vector<JsonField> Entries = Root["statements"].items();
  if (Entries.size() != S.Statements.size())
    refuseChange(Root["statements"], Twine(S.Statements.size()) + " of them");
  std::vector<std::optional<Timing>> Found(Entries.size());
  for (const JsonField &Entry : Entries) {
    std::string Name = Entry["name"].text();
    unsigned Index = 0;
    while (Index < Found.size() && statementName(Index) != Name)
      ++Index;
    if (Index == Found.size())
      refuseChange(Entry["name"], "S0 to " + statementName(Index - 1));
    if (Found[Index])
      Entry["name"].refuse(Name + " comes twice");
    Found[Index] = readStatement(S, Index, Entry);
  }
  if (JsonField F = Root["context"]) {
    auto Theirs = parse<isl::set>(S, F);
    if (!haveSameTuples(Theirs.space(), S.Context.space()) ||
        !Theirs.is_equal(S.Context))
      refuseChange(F, toString(S.Context));
  }
  if (JsonField F = Root["arrays"])
    checkArrays(S, F);

  std::vector<Timing> Timings;
  for (std::optional<Timing> &Each : Found)
    Timings.push_back(*Each);
  padTimes(Timings);
  return Timings;
}

} // namespace polyloom
