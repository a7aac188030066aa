// Lab 06: coarsening. Read docs/labs/06_coarsening.md, then run ./workbook check 6.
#include "common.h"
#include "matrix.h"

[[maybe_unused]] constexpr int BLOCK_SIZE = 16;

// A block of BLOCK_SIZE x BLOCK_SIZE threads computes one FOOTPRINT_SIZE x FOOTPRINT_SIZE tile of
// c = a * b. The footprint is a multiple of the block's side.
template <int FOOTPRINT_SIZE>
__global__ void coarsened_matmul(Matrix a, Matrix b, Matrix c) {
  // TODO(stage 1, about 40 lines in the end): bring your kernel from lab 05, and put its at()
  // above the template. In stages 2 and 3, give each thread several elements of each tile to load,
  // and several sums.
}

template <int FOOTPRINT_SIZE>
void launch(Matrix a, Matrix b, Matrix c) {
  // TODO(stage 1, about 5 lines): launch one block for each footprint of c.
}

// A template's argument must be known when compiling, so each footprint is a kernel of its own.
void matmul_with_footprint(Matrix a, Matrix b, Matrix c, int footprint) {
  if (footprint == 16) launch<16>(a, b, c);
  if (footprint == 32) launch<32>(a, b, c);
  if (footprint == 48) launch<48>(a, b, c);
  if (footprint == 64) launch<64>(a, b, c);
}

void matmul(Matrix a, Matrix b, Matrix c) { matmul_with_footprint(a, b, c, 32); }
