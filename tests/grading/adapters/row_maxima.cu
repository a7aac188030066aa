#include "adapter.h"
#include "matrix.h"

void row_maxima(Matrix m, float* maxima);

EXPORT(row_maxima);
