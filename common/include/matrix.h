// The matrix type of lab 05 and of every lab after it.
#pragma once

// A row-major view of elements that someone else owns. Copying it copies no element.
// Each row starts `stride` elements after the one above it, and stride >= width.
template <typename Element>
struct MatrixOf {
  int width;   // columns
  int height;  // rows
  int stride;
  Element* elements;
};

using Matrix = MatrixOf<float>;
