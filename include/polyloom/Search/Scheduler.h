// Chooses the schedule of a Scop.

#ifndef POLYLOOM_SEARCH_SCHEDULER_H
#define POLYLOOM_SEARCH_SCHEDULER_H

#include "polyloom/Model/Dependences.h"
#include "polyloom/Plan/Constraints.h"
#include "polyloom/Search/Trace.h"
#include "polyloom/Target/Machine.h"

namespace polyloom {

/// The estimated speed-up below which a nest is left alone.
constexpr double LeastGain = 1.25;

/// The cheapest candidate that passes the legality check; at worst the order
/// of the source. Each candidate is a phase of \p Isl, and is dropped if that
/// runs out, which \p Dropped hears of.
Decision chooseSchedule(const Scop &S, llvm::ArrayRef<Dependence> Deps,
                        const Machine &M, const Options &Opts, IslContext &Isl,
                        llvm::function_ref<void(const Failure &)> Dropped,
                        Trace *Log = nullptr);

} // namespace polyloom

#endif
