// Lab 08, stage 1. Read docs/labs/08_access_patterns.md, then run ./workbook check 8.
//
// In both functions, each of a warp's 32 lanes reads the float data[first + lane * step].
// data[0] starts a sector and lies in bank 0. first and step are 0 or more.

// The sectors that this request moves, if data is in global memory.
int predict_sectors(int first, int step) {
  // TODO(stage 1, about 6 lines): count the different 32-byte pieces that the lanes touch.
  return 0;
}

// The wavefronts that this request takes, if data is in shared memory.
int predict_wavefronts(int first, int step) {
  // TODO(stage 1, about 8 lines): find the bank that must deliver most different words.
  return 0;
}
