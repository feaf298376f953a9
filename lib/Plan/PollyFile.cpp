#include "polyloom/Plan/PollyFile.h"

#include "JsonField.h"

using namespace llvm;

namespace polyloom {

/// Each is compared with every statement of every Scop of its function.
constexpr size_t MaxEntries = 1000;

std::optional<bool> PollyFile::isOne(StringRef Text) {
  try {
    json::Value Parsed = JsonField::parse(Text);
    JsonField Root{&Parsed, ""};
    std::vector<JsonField> All = Root["statements"].items();
    return !Root["version"] && !All.empty() &&
           StringRef(All[0]["name"].text()).starts_with("Stmt");
  } catch (const JScopError &) {
    return std::nullopt;
  }
}

/// Nothing for a scalar, or if the cells are no linear function of the loops.
static std::optional<PollyFile::Use> useOf(const isl::map &Relation) {
  const char *Name = isl_map_get_tuple_name(Relation.get(), isl_dim_out);
  if (!Name || !Relation.range_tuple_dim() ||
      isl_map_n_basic_map(Relation.get()) != 1 ||
      Relation.wrap().involves_locals() ||
      isl_basic_map_image_is_bounded(Relation.polyhedral_hull().get()) !=
          isl_bool_true)
    return std::nullopt;
  // An access in units of bytes has several.
  isl::pw_multi_aff First = Relation.lexmin_pw_multi_aff();
  PollyFile::Use U{Name};
  for (unsigned Row = 0; Row < Relation.range_tuple_dim(); ++Row) {
    SmallVector<Piece, 2> Pieces = piecesOf(First.at(int(Row)));
    if (Pieces.size() != 1)
      return std::nullopt;
    SmallVector<int64_t, 4> &Steps = U.Steps.emplace_back();
    for (unsigned Dim = 0; Dim < Relation.domain_tuple_dim(); ++Dim)
      Steps.push_back(coefficientOf(Pieces[0].Value, isl_dim_in, Dim));
  }
  return U;
}

static PollyFile::Entry entryOf(isl::ctx Ctx, const JsonField &F) {
  std::string Name = F["name"].text();
  auto Domain = F["domain"].as<isl::set>(Ctx);
  if (!isl_set_has_tuple_name(Domain.get()) ||
      isl_set_is_wrapping(Domain.get()))
    F["domain"].refuse("expected the instances of " + Name);
  JsonField Schedule = F["schedule"];
  PollyFile::Entry E{
      Name, F.Path, resized(Domain, Domain.tuple_dim()),
      checkedTimes(Schedule, Schedule.as<isl::map>(Ctx), Domain)};
  for (const JsonField &Item : F["accesses"].items()) {
    auto Relation = Item["relation"].as<isl::map>(Ctx);
    if (Relation.domain_tuple_dim() != Domain.tuple_dim())
      Item["relation"].refuse("expected a map from the instances of " + Name);
    if (std::optional<PollyFile::Use> U = useOf(Relation))
      (Item["kind"].text() == "read" ? E.Reads : E.Writes).push_back(*U);
  }
  return E;
}

PollyFile::PollyFile(isl::ctx Ctx, std::string Path, StringRef Text)
    : Path(std::move(Path)) {
  json::Value Parsed = JsonField::parse(Text);
  JsonField Root{&Parsed, ""};
  if (JsonField F = Root["location"]) {
    std::string Place = F.text();
    auto [First, Last] = StringRef(Place).rsplit(':').second.split('-');
    if (!to_integer(First, FirstLine, 10) || !to_integer(Last, LastLine, 10))
      FirstLine = LastLine = 0;
  }
  for (const JsonField &F : Root["arrays"].items()) {
    Layout &New = Arrays[F["name"].text()] = {F["type"].text()};
    for (const JsonField &Size : F["sizes"].items()) {
      int32_t Length = 0;
      New.Lengths.push_back(to_integer(Size.text(), Length, 10) ? Length : 0);
    }
  }
  std::vector<JsonField> All = Root["statements"].items();
  if (All.size() > MaxEntries)
    Root["statements"].refuse("there are more than " + Twine(MaxEntries));
  // Polly's copies of a product's operands are not the program's.
  for (const JsonField &F : All)
    if (!StringRef(F["name"].text()).starts_with("CopyStmt"))
      Statements.push_back(entryOf(Ctx, F));
}

unsigned PollyFile::depth() const {
  unsigned Depth = 0;
  for (const Entry &E : Statements)
    Depth = std::max(Depth, E.Domain.tuple_dim());
  return Depth;
}

void PollyFile::checkAllFit() const {
  unsigned Depth = depth();
  for (const Entry &E : Statements) {
    // LLVM copies nests for the case that a loop inside is empty.
    constexpr int UsualSize = 16;
    isl::set Usual = E.Domain;
    for (const std::string &Name : parametersOf(E.Domain))
      Usual = Usual.intersect(whereNonNegative(
          parameterOn(Usual.space(), Name).add_constant(-UsualSize)));
    if (!E.Fits && !E.Writes.empty() && !Usual.is_empty() &&
        E.Domain.tuple_dim() >= std::min(Depth, 2U))
      throw JScopError{
          E.Field, "no statement of the function's SCoPs has the domain "
                   "and the write of " +
                       E.Name + ", " + toString(withName(E.Domain, E.Name))};
  }
}

} // namespace polyloom
