// The table of draws for a user's kernel, in which an element may draw any number of times.
#ifndef CUARRAY_KERNELS_PROGRAM_DRAWS_H
#define CUARRAY_KERNELS_PROGRAM_DRAWS_H

#include "random/table.h"

namespace cuarray::scalar {

// One element's random bits, and the second normal of the last pair while that is unused.
struct ElementDraws {
  RandomStream stream;
  NormalPair pair{};
  bool has_spare = false;

  // As Normals::at(), which the table calls, but it gives a new normal each time.
  double at(Bits /*position*/, Bits /*key*/) {
    if (!has_spare) {
      pair = NormalPair(stream.next());
    }
    has_spare = !has_spare;
    return pair.member(!has_spare);
  }
};

#define CUARRAY_DEFINE(name, loops, expression)                                           \
  inline double next_##name(ElementDraws& normals, double a, [[maybe_unused]] double b) { \
    [[maybe_unused]] RandomStream& stream = normals.stream;                               \
    [[maybe_unused]] constexpr Bits position = 0;                                         \
    [[maybe_unused]] constexpr Bits key = 0;                                              \
    return (expression);                                                                  \
  }
CUARRAY_DRAWS(CUARRAY_DEFINE)
#undef CUARRAY_DEFINE

}  // namespace cuarray::scalar

#endif
