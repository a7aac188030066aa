// The tiles of c: the order in which blocks take them, and the plain way to store one.
#pragma once

#include <cstddef>

#include "../matrix.h"
#include "wgmma.h"

namespace hopper {

__host__ __device__ constexpr int divide_up(int count, int size) {
  return count / size + (count % size != 0 ? 1 : 0);
}

struct Corner {
  int row;
  int column;
};

// Numbers the Rows x Columns tiles of c so that those in work at one time lie close together, and
// find their rows of a and columns of b in the L2 cache. The numbers run down the columns of a band
// of rows, then through the next band:
//
//    0  2  4  6     The tiles of a cluster lie one above the other, so they need the same b.
//    1  3  5  7     The last may lie wholly below c: its block still takes part in the loads.
//   14 12 10  8
//   15 13 11  9
template <int Rows, int Columns, int ClusterSize = 1>
class TileOrder {
 public:
  __host__ __device__ explicit TileOrder(Matrix c)
      : down_(divide_up(c.height, Rows * ClusterSize) * ClusterSize),
        across_(divide_up(c.width, Columns)) {}

  __host__ __device__ int count() const { return down_ * across_; }

  __device__ Corner corner(int tile) const {
    const int band = tile / (kBandTiles * across_);
    const int within = tile % (kBandTiles * across_);
    const int height = min(kBandTiles, down_ - band * kBandTiles);
    const int column = band % 2 == 0 ? within / height : across_ - 1 - within / height;
    return {(band * kBandTiles + within % height) * Rows, column * Columns};
  }

 private:
  static constexpr int kBandTiles = 16;
  static_assert(kBandTiles % ClusterSize == 0);

  int down_;
  int across_;
};

// Each thread of a warpgroup writes its own sums to c, leaving out those past an edge.
template <int Columns>
__device__ void store_sums(Matrix c, Corner corner, const Sums<Columns>& sums) {
#pragma unroll
  for (int i = 0; i < sums.kCount; ++i) {
    const int row = corner.row + sums.row(i);
    const int column = corner.column + sums.column(i);
    if (row < c.height && column < c.width) {
      c.elements[static_cast<size_t>(row) * c.stride + column] = sums.values[i];
    }
  }
}

}  // namespace hopper
