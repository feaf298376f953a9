// Cuts the iterations of a nest into boxes for threads. The side of a box is a
// piece of an axis, which is a whole number of grains.

#include "Basics.h"

/// Pieces of at least so many grains differ little in size.
enum { FineGrains = 8 };

/// For \p X that is not negative and \p Y that is positive.
static Int quotient(Int X, Int Y) { return (Int)((Unsigned)X / (Unsigned)Y); }

/// The greatest power of two up to \p X, or one.
static Int powerBelow(Int X) {
  return 1LL << (63 - __builtin_clzll(most(X, 1)));
}

/// Into how many pieces an axis of \p Grains is cut, for \p Wanted boxes of one
/// size or else for many small ones. The later axes, which can give \p Room
/// pieces, are cut only if this one is short. \p Wanted becomes their part.
Int cutAxis(Int Grains, Int Room, Int *Wanted) {
  Int Boxes = *Wanted, Many = Boxes * FineGrains;
  if (Grains >= Many || (Unsigned)Grains % (Unsigned)Boxes == 0) {
    *Wanted = 1;
    return Boxes;
  }
  // A power of two that divides the boxes wanted.
  Int Pieces = least(Boxes & -Boxes, powerBelow(quotient(Grains, FineGrains)));
  if (Room * Pieces < Many) {
    Boxes = Many;
    Pieces = least(Grains, Many);
  }
  *Wanted = quotient(Boxes + Pieces - 1, Pieces);
  return Pieces;
}

/// Trapezoids: the time steps before the gaps between strips are filled. A gap
/// begins \p Spread wide and grows by \p Factor in each step.
Int countSteps(Int Length, Int Strips, Int Spread, Int Factor) {
  if (Strips <= 1)
    return 1LL << 50;
  // The gaps take half of the width at most. A power of two cuts few tiles.
  Int Half = quotient(Length, 2 * Strips);
  return powerBelow(quotient(most(Half - Spread, 0), Factor) + 1);
}

/// Trapezoids: how far cut number \p Cut lies from the first position. The two
/// outermost cuts lie \p Margin further out.
Int placeCut(Int Cut, Int Strips, Int Length, Int Margin) {
  Int Even = quotient(Cut * Length, Strips);
  return Cut == 0 ? Even - Margin : Cut >= Strips ? Even + Margin : Even;
}
