// Which tile and cluster of fitted_tiles.h suit a product.
#pragma once

#include <algorithm>
#include <cmath>

#include "fitted_tiles.h"
#include "remembered.h"
#include "route.h"

namespace shortcuts {

using Bf16Matrix = MatrixOf<__nv_bfloat16>;

// Lab 13's own kernel knows its sizes when it is compiled, so its steps are a little faster.
enum class Kernel { kFitted, kOwn };

// The time that a product takes with a tile and a cluster, in microseconds. Rows and columns that a
// step loads, 128 bytes each, are its "lines".
class TileEstimate {
 public:
  TileEstimate(Bf16Matrix a, Bf16Matrix b)
      : m_(a.height),
        n_(b.width),
        steps_(rounds_of(a.width, FittedLayout::kDepth)),
        a_line_(line_cost(a, 1.43, 1.81)),
        b_line_(line_cost(b, 1.09, 1.37)),
        c_megabytes_(4e-6 * m_ * n_),
        megabytes_(input_megabytes(a, b) + c_megabytes_),
        misses_(share_of_misses(megabytes_)) {}

  double clusters(const TileFit& fit) const {
    return rounds_of(m_, fit.rows * fit.down) * rounds_of(n_, fit.columns() * fit.across);
  }

  // `places` is how many clusters the GPU runs at a time.
  double microseconds(const TileFit& fit, int places, Kernel kernel = Kernel::kFitted) const {
    const double rounds = rounds_of(clusters(fit), places);
    const double blocks = rounds_of(clusters(fit), rounds) * fit.cluster_size();
    const int buffers = FittedLayout(fit).buffers;
    const bool is_sliced = fit.slices > 1;
    double step = step_microseconds(fit, blocks, buffers);
    double end = 0.25 + std::min(fit.rows, m_) * fit.panels * (is_sliced ? 0.00811 : 0.00103);
    if (kernel == Kernel::kOwn) step *= 0.925 + 0.146 * misalignment(), end *= 1.41;

    const double tiles = rounds * (rounds_of(steps_, fit.slices) * step + end);
    const double scatter = 0.0007 * buffers + (fit.slices > 2 ? 0.03 : 0);
    const double memory = megabytes_ * (0.112 + misses_ * (0.0988 + scatter));
    const double start = 2.14 + 0.0239 * fit.cluster_size() + (is_sliced ? 0.507 : 0);
    // In a single round, no store of c overlaps with another tile's products.
    return start + overlapped(tiles, memory) + c_megabytes_ * (rounds > 1 ? 0.0942 : 0.136);
  }

 private:
  double step_microseconds(const TileFit& fit, double blocks, int buffers) const {
    const double rows = fit.rows, columns = fit.columns();
    const bool shares = fit.down * fit.across > 1;
    const double a_lines = std::min<double>(rows, m_) / fit.across * a_line_;
    const double b_lines = columns / fit.down * b_line_;
    const double received = rows * a_line_ + columns * b_line_;
    // TMA takes longer over what lies outside a matrix, and the blocks at an edge set the pace.
    const double below = std::min(rows, excess(m_, rows * fit.down));
    const double beside = std::min(columns, excess(n_, columns * fit.across));

    const double products = fit.panels * std::max(0.00123 * rows, 0.000689 * (64 + rows));
    const double arrivals = 0.000952 * (a_lines + b_lines) +
                            0.000273 * (received - rows - columns) + 0.0004 * below / fit.across +
                            0.000137 * beside / fit.down;
    const double cache = blocks * (9.54e-06 * b_lines + 4.6e-06 * received);
    const double latency = 0.135 + (shares ? 0.103 / (buffers - 1) : 0);

    double factor = 1 + (beside == columns ? 0.02 : 0);
    if (fit.down > 1) factor += 0.02 + 0.0568 * misalignment();
    factor += 0.2 * misses_ * misalignment() * ((shares ? 0 : 1) + 1.0 / fit.across);
    if (fit.blocks_per_sm > 1)
      factor += (shares ? 0.0686 : 0) + (fit.cluster_size() == 8 ? 0.0979 : 0);
    return factor * nearly_longest(fit.blocks_per_sm * products, fit.blocks_per_sm * arrivals,
                                   cache, latency);
  }

  // A line that lies across two of the cache's takes more requests.
  static double line_cost(Bf16Matrix x, double on_sectors, double otherwise) {
    const int alignment = row_alignment(x);
    return alignment == 128 ? 1 : alignment >= 32 ? on_sectors : otherwise;
  }

  double misalignment() const { return (a_line_ + b_line_) / 2 - 1; }

  static double excess(int count, double size) { return rounds_of(count, size) * size - count; }

  template <typename... Times>
  static double nearly_longest(Times... times) {
    return std::sqrt(std::sqrt((... + (times * times * times * times))));
  }

  int m_, n_;
  double steps_;
  double a_line_, b_line_;
  double c_megabytes_, megabytes_;
  double misses_;
};

namespace detail {

// For this cluster, the lowest tiles that need the fewest rounds, and those for the next few.
template <typename Visit>
void for_each_height(int m, int n, TileFit fit, int places, Visit visit) {
  constexpr int kHeights = 3;
  int most_rows = 256;
  while (most_rows > 0 && most_panels(most_rows) < fit.panels * fit.blocks_per_sm) most_rows -= 16;
  if (most_rows == 0) return;
  const double across = rounds_of(n, fit.columns() * fit.across);
  double down = rounds_of(m, most_rows * fit.down);
  for (int i = 0; i < (fit.slices > 1 ? 1 : kHeights); ++i) {
    const double rounds = rounds_of(down * across, places);
    down = std::floor(rounds * places / across);
    fit.rows = 16 * static_cast<int>(rounds_of(m, 16 * down * fit.down));
    const FittedLayout layout(fit);
    const bool can_add = rounds == 1 && fit.rows * layout.pitch() * 4 <= layout.room();
    if (layout.buffers >= 3 && (fit.slices == 1 || can_add) && fit.down <= rounds_of(m, fit.rows))
      visit(fit);
    if (fit.rows == 16) return;
    down = rounds_of(m, (fit.rows - 16) * fit.down);
  }
}

}  // namespace detail

// Calls visit(fit, microseconds) for each fit that may be the best. There is at least one.
template <typename Visit>
void for_each_fit(Bf16Matrix a, Bf16Matrix b, Visit visit) {
  const TileEstimate estimate(a, b);
  const auto visit_tiles = [&](int down, int across, int slices, int blocks_per_sm) {
    const int size = down * across * slices;
    if (size > kMostClusterBlocks ||
        (slices > 1 && 2 * slices > rounds_of(a.width, FittedLayout::kDepth)))
      return;
    const int alone = cluster_places(size, 1);
    const int places = cluster_places(size, blocks_per_sm);
    for (int panels = 1; places > 0 && panels <= std::min(4.0, rounds_of(b.width, 64)); ++panels) {
      if (across > rounds_of(b.width, 64 * panels)) break;
      detail::for_each_height(a.height, b.width, {0, panels, down, across, slices, blocks_per_sm},
                              places, [&](const TileFit& fit) {
                                if (blocks_per_sm == 1 || estimate.clusters(fit) > alone)
                                  visit(fit, estimate.microseconds(fit, places));
                              });
    }
  };
  for (const int blocks_per_sm : {1, 2}) {
    for (const int down : {1, 2, 4}) {
      for (const int across : {1, 2, 3, 4, 5}) {
        for (const int slices : {1, 2, 3, 4, 6, 8})
          visit_tiles(down, across, slices, blocks_per_sm);
      }
    }
  }
}

}  // namespace shortcuts
