#include <cuda_fp16.h>

#include "adapter.h"
#include "matrix.h"

void matmul_tile(MatrixOf<__half> a, MatrixOf<__half> b, Matrix c);
void matmul(MatrixOf<__half> a, MatrixOf<__half> b, Matrix c);

EXPORT(matmul_tile);
EXPORT(matmul);
