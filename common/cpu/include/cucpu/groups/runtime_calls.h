// What the runtime does for cooperative groups.
#pragma once

#include "../hooks.h"

namespace cucpu {

// Each is a barrier for the block too.
void meet_grid(bool arrives, bool waits);
bool is_cooperative_launch();
[[noreturn]] void refuse_grid_as_any_group();

// For a tile of `size` threads, in several warps. Each may bring a value of up to 8 bytes, which
// the others can take until they meet again.
void meet_tile(unsigned size, const void* value = nullptr, Size bytes = 0);
void take_from_tile(unsigned size, unsigned rank, void* value, Size bytes);
[[noreturn]] void refuse_tile_size(unsigned size);

// The bits at the mask's places, packed together; and the reverse.
unsigned gather_bits(unsigned bits, unsigned mask);
unsigned scatter_bits(unsigned bits, unsigned mask);

}  // namespace cucpu
