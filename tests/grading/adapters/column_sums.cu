#include "adapter.h"
#include "matrix.h"

void column_sums(Matrix m, float* sums);

EXPORT(column_sums);
