#include "polyloom/Search/Trace.h"

#include "polyloom/Plan/Summary.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace llvm;

namespace polyloom {

void Trace::add(StringRef Name, const Scop &S, const ScheduleTree &Root,
                const Features &Counted, ArrayRef<unsigned> Stmts) {
  double Price = Costs.price(Counted);
  // JSON has no infinity, which is the price of what cannot run.
  bool Runs = std::isfinite(Price);
  json::Object Line{{"function", Function},
                    {"nest", Nest},
                    {"candidate", Name.str()},
                    {"summary", Root ? join(summarize(S, *Root), ", ") : ""},
                    {"price", Runs ? json::Value(Price) : nullptr},
                    {"features", toJSON(Runs ? Counted : Features(), Costs)}};
  if (!Stmts.empty())
    Line["statements"] = json::Array(Stmts);
  Lines.emplace_back(std::move(Line),
                     Stmts.empty() ? std::optional(Root) : std::nullopt);
}

void Trace::print(const ScheduleTree &Chosen, raw_ostream &OS) const {
  std::string Text;
  for (auto [Line, Root] : Lines) {
    Line["chosen"] = Root == Chosen;
    raw_string_ostream(Text) << json::Value(std::move(Line)) << "\n";
  }
  OS << Text;
}

} // namespace polyloom
