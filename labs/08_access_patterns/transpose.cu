// Lab 08, stages 3 and 4. Read docs/labs/08_access_patterns.md, then run ./workbook check 8.
#include "common.h"
#include "matrix.h"

[[maybe_unused]] constexpr int kTile = 32;

// One block moves one kTile x kTile tile of a to its place in out.
__global__ void tiled_transpose(Matrix a, Matrix out) {
  // TODO(stage 3, about 14 lines): read rows of a into shared memory, and write rows of out.
}

// out (a.width x a.height) = a with rows and columns exchanged. Both are on the device.
void transpose(Matrix a, Matrix out) {
  // TODO(stage 3, about 4 lines): launch one block for each tile of a.
}
