#include "adapter.h"
#include "matrix.h"

void matmul_with_footprint(Matrix a, Matrix b, Matrix c, int footprint);
void matmul(Matrix a, Matrix b, Matrix c);

EXPORT(matmul_with_footprint);
EXPORT(matmul);
