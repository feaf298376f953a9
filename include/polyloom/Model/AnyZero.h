// The metadata of a minimum or maximum that may be reordered, since nothing
// depends on which of two zeros it gives. The flag nsz would say more: that the
// sign of a zero operand does not matter either.

#ifndef POLYLOOM_MODEL_ANYZERO_H
#define POLYLOOM_MODEL_ANYZERO_H

namespace polyloom {

constexpr const char *AnyZeroMark = "polyloom.any.zero";

} // namespace polyloom

#endif
