// Lab 08, stage 1. Read docs/labs/08_access_patterns.md, then run ./workbook check 8.
//
// In both functions, each of a warp's 32 lanes reads the float data[first + lane * step].
// data[0] starts a sector and lies in bank 0. first and step are 0 or more.

// The sectors that this request moves, if data is in global memory.
int predict_sectors(int first, int step) {
  constexpr int kFloatsInSector = 8;
  int sectors = 1;
  for (int lane = 1; lane < 32; ++lane) {
    // The indices never fall, so a sector is new if it is not the lane before's.
    const int index = first + lane * step;
    if (index / kFloatsInSector != (index - step) / kFloatsInSector) ++sectors;
  }
  return sectors;
}

// The wavefronts that this request takes, if data is in shared memory.
int predict_wavefronts(int first, int step) {
  if (step == 0) return 1;  // One word goes to all lanes at once.
  int words_in_bank[32] = {};
  int most = 0;
  for (int lane = 0; lane < 32; ++lane) {
    const int words = ++words_in_bank[(first + lane * step) % 32];
    if (words > most) most = words;
  }
  return most;
}
