// Every path of lab 13's shortcuts, on an sm_90 card. Link it with the solution.
#include "hopper.h"
#include "shortcuts/bf16.h"
#include "trial.h"

void matmul(shortcuts::Bf16Matrix a, shortcuts::Bf16Matrix b, Matrix c);

namespace {

using namespace shortcuts;
using trial::Case;

// One term that is lost or taken twice makes an error above 1e-3.
template <typename Multiply>
void expect_product(const char* way, const Case& shape, Multiply multiply) {
  trial::expect_product<__nv_bfloat16>(way, shape, 4e-6, multiply);
}

void try_fit(const Case& shape, TileFit fit) {
  expect_product("fitted tiles", shape,
                 [&](auto a, auto b, Matrix c) { launch_fitted(a, b, c, fit); });
}

// Each height is a kernel of its own. Both kinds of c are tried with both ways to store it.
void try_heights() {
  for (int rows = 16; rows <= 256; rows += 16) {
    const int panels = most_panels(rows);
    for (const int slices : {1, 2}) {
      const TileFit fit{rows, panels, 1, 1, slices, 1};
      try_fit({rows + 3, 64 * panels + 8, 136}, fit);
      try_fit({rows - 1, 64 * panels - 3, 131, {5}, {3}, {2, 1}}, fit);
    }
  }
}

// The ring goes round in each slice, and some blocks lie wholly outside c.
void try_clusters() {
  for (const int down : {1, 2, 4}) {
    for (const int across : {1, 2, 3, 4, 5}) {
      for (const int slices : {1, 2, 3, 4, 6, 8}) {
        if (down * across * slices > kMostClusterBlocks) continue;
        const int panels = 1 + (down + across + slices) % 4;
        try_fit({100, 200, 840 * slices}, {80, panels, down, across, slices, 1});
      }
    }
  }
}

void try_many_tiles_a_block() {
  try_fit({700, 3000, 72}, {16, 1, 1, 1, 1, 2});
  try_fit({3000, 696, 136}, {32, 2, 2, 2, 1, 1});
  try_fit({9000, 280, 136}, {256, 1, 1, 5, 1, 1});
  try_fit({1500, 1504, 64}, {48, 1, 4, 2, 1, 2});
}

template <bool Whole>
void try_strips(const Case& shape) {
  for (const Team team : {Team{1, 1}, Team{8, 1}, Team{4, 2}, Team{8, 8}}) {
    expect_product("strips", shape, [&](auto a, auto b, Matrix c) {
      launch_strips<TensorWarp<__nv_bfloat16, 8, Whole>>(a, b, c, team);
    });
  }
}

void try_any_alignment() {
  for (const Case& shape :
       {Case{300, 1027, 513}, Case{300, 520, 1024, {0, 1}}, Case{300, 520, 512, {}, {1, 0}},
        Case{300, 520, 512, {}, {}, {1, 1}}, Case{1, 4097, 130}, Case{4097, 1, 130},
        Case{4096, 8, 512}, Case{1, 1, 1}}) {
    expect_product("matmul", shape, matmul);
    const Off off;
    expect_product("matmul with the shortcuts off", shape, matmul);
  }
}

void try_choice() {
  const Case thin{1, 4096, 512};
  expect_product("the choice", thin, [&](auto a, auto b, Matrix c) {
    const OwnTile own{64, 1, 1};
    {
      const Off off;
      trial::expect(!multiply_bf16(a, b, c, own), "the switch", thin, "it took a shortcut");
    }
    trial::expect(multiply_bf16(a, b, c, own), "the choice", thin, "it took no shortcut");
  });
}

}  // namespace

int main() {
  hopper::require_hopper();
  try_heights();
  try_clusters();
  try_many_tiles_a_block();
  try_strips<true>({9, 72, 328, {8, 8}, {16, 0}, {3, 1}});
  try_strips<false>({7, 67, 301, {0, 1}, {2, 3}});
  try_any_alignment();
  try_choice();
  return trial::verdict();
}
