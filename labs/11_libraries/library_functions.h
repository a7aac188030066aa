// The functions of lab 11. Every pointer in them is a device pointer, and every Matrix may be a
// view with a stride. Outputs hold junk on entry.
#pragma once

#include "matrix.h"

// Compressed sparse rows (CSR). Row r has the entries from row_starts[r] up to, but not including,
// row_starts[r + 1]. Entry e lies in column columns[e], and is values[e]. All else is zero.
struct SparseMatrix {
  int width;
  int height;
  int entries;
  int* row_starts;  // height + 1 of them
  int* columns;
  float* values;
};

// c = a * b, through cuBLAS.
void matmul(Matrix a, Matrix b, Matrix c);

// Fills m with random numbers, uniform in (0, 1], through cuRAND. The same seed gives the same m.
void fill_random(Matrix m, unsigned long long seed);

// c = a * b, through cuSPARSE.
void sparse_matmul(SparseMatrix a, Matrix b, Matrix c);

// c = a * B, through cuFFT. B is n x n, where n is the width of a and of c, and each of its rows
// is the one above, rotated right by one: B[i][j] = first_row[(j - i + n) % n].
void circulant_matmul(Matrix a, const float* first_row, Matrix c);
