// Stand-in: reductions over a tile.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define CUCPU_REDUCER(name, result)                   \
  template <typename T>                               \
  struct name {                                       \
    T operator()(T a, T b) const { return (result); } \
  };
CUCPU_REDUCER(plus, a + b)
CUCPU_REDUCER(less, b < a ? b : a)
CUCPU_REDUCER(greater, a < b ? b : a)
CUCPU_REDUCER(bit_and, a& b)
CUCPU_REDUCER(bit_or, a | b)
CUCPU_REDUCER(bit_xor, a ^ b)
#undef CUCPU_REDUCER

template <typename T, typename Reducer>
T reduce(const coalesced_group& group, T value, Reducer reducer) {
  for (unsigned delta = 16; delta > 0; delta /= 2) {
    const T other = group.shfl_down(value, delta);
    if (group.thread_rank() + delta < group.size()) value = reducer(value, other);
  }
  return group.shfl(value, 0);
}

}  // namespace cooperative_groups
