#include "adapter.h"
#include "matrix.h"

void mat_vec(Matrix a, const float* x, float* y);

EXPORT(mat_vec);
