#include "adapter.h"
#include "matrix.h"

void matmul(Matrix a, Matrix b, Matrix c);

EXPORT(matmul);
