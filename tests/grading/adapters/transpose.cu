#include "adapter.h"
#include "matrix.h"

void transpose(Matrix a, Matrix out);

EXPORT(transpose);
