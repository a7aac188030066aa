// The functions of lab 05, as the driver and the checks see them. matmul.cu describes each.
#pragma once

#include <cstdio>

#include "matrix.h"

Matrix make_host_matrix(int height, int width);
Matrix make_device_matrix(int height, int width);
void free_host_matrix(Matrix m);
void free_device_matrix(Matrix m);
void fill_matrix(Matrix m, float value);
void print_matrix(Matrix m, std::FILE* out);
void copy_matrix(Matrix to, Matrix from);
__host__ __device__ Matrix sub_matrix(Matrix m, int row, int col, int height, int width);
void add(Matrix a, Matrix b, Matrix c);
void matmul(Matrix a, Matrix b, Matrix c);
