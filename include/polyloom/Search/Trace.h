// A Trace is the list of the candidates that the search has priced for one
// nest, as -polyloom-trace prints it: one line of JSON for each.

#ifndef POLYLOOM_SEARCH_TRACE_H
#define POLYLOOM_SEARCH_TRACE_H

#include "polyloom/Plan/ScheduleTree.h"
#include "polyloom/Target/Weights.h"

namespace polyloom {

class Trace {
public:
  /// For the nest with the number \p Nest in \p Function.
  Trace(llvm::StringRef Function, unsigned Nest, const Weights &Costs)
      : Function(llvm::json::fixUTF8(Function)), Nest(Nest), Costs(Costs) {}

  /// \p Root is null for the old loops. A candidate for a part of the nest
  /// lists its \p Stmts.
  void add(llvm::StringRef Name, const Scop &S, const ScheduleTree &Root,
           const Features &Counted, llvm::ArrayRef<unsigned> Stmts = {});
  /// \p Chosen is the Root of the candidate that one thread runs.
  void print(const ScheduleTree &Chosen, llvm::raw_ostream &OS) const;

private:
  std::string Function;
  unsigned Nest;
  const Weights &Costs;
  /// Those for the whole nest come with their Root.
  std::vector<std::pair<llvm::json::Object, std::optional<ScheduleTree>>> Lines;
};

} // namespace polyloom

#endif
