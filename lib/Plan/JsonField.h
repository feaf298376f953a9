// A JsonField is a value of a JScop file, which may be absent, and the way to
// it.

#ifndef POLYLOOM_PLAN_JSONFIELD_H
#define POLYLOOM_PLAN_JSONFIELD_H

#include "polyloom/Plan/JScop.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

namespace polyloom {

/// Its members throw JScopError.
struct JsonField {
  const llvm::json::Value *Value;
  std::string Path;

  static llvm::json::Value parse(llvm::StringRef Text) {
    if (nestsTooDeeply(Text))
      throw JScopError{"", "it nests brackets more than " +
                               llvm::itostr(MaxNesting) + " deep"};
    llvm::Expected<llvm::json::Value> Parsed = llvm::json::parse(Text);
    if (!Parsed)
      throw JScopError{"", "it is not JSON in UTF-8: " +
                               llvm::toString(Parsed.takeError())};
    return std::move(*Parsed);
  }

  explicit operator bool() const { return Value; }
  [[noreturn]] void refuse(const llvm::Twine &Cause) const {
    throw JScopError{Path, Cause.str()};
  }
  void expect(llvm::json::Value::Kind Kind, llvm::StringRef What) const {
    if (!Value || Value->kind() != Kind)
      refuse((Value ? "expected " : "it is missing; expected ") + What);
  }
  JsonField operator[](llvm::StringRef Key) const {
    expect(llvm::json::Value::Object, "an object");
    return {Value->getAsObject()->get(Key),
            (Path + (Path.empty() ? "" : ".") + Key).str()};
  }
  std::vector<JsonField> items() const {
    expect(llvm::json::Value::Array, "an array");
    std::vector<JsonField> Items;
    for (const llvm::json::Value &Item : *Value->getAsArray())
      Items.push_back({&Item, Path + "[" + llvm::utostr(Items.size()) + "]"});
    return Items;
  }
  std::string text() const {
    expect(llvm::json::Value::String, "a string");
    return Value->getAsString()->str();
  }
  /// Reads an isl::set or isl::map.
  template <typename T> T as(isl::ctx Ctx) const {
    std::optional<T> Result = parseIsl<T>(Ctx, text());
    if (!Result)
      refuse("'" + text() + "' is not one quasi-affine " +
             (std::is_same_v<T, isl::set> ? "set" : "map") +
             " in isl's notation");
    return *Result;
  }
};

/// \p Times, the schedule in \p F of the instances \p Domain, between anonymous
/// tuples. It must give each of them one time.
isl::map checkedTimes(const JsonField &F, isl::map Times,
                      const isl::set &Domain);

/// Appends zeros to the shorter times.
void padTimes(llvm::MutableArrayRef<Timing> All);

} // namespace polyloom

#endif
