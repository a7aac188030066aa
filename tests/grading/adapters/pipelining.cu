#include "adapter.h"
#include "matrix.h"

void matmul(Matrix a, Matrix b, Matrix c);
int matmul_tilings();
void matmul_with_tiling(int tiling, Matrix a, Matrix b, Matrix c);

EXPORT(matmul);
EXPORT(matmul_tilings);
EXPORT(matmul_with_tiling);
