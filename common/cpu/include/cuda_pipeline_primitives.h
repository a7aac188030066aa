// Stand-in: asynchronous copies from global to shared memory.
#pragma once

#include <stddef.h>

// Copies `bytes` (4, 8 or 16, and the alignment of both pointers), the last `zeros` of them as 0.
void __pipeline_memcpy_async(void* shared, const void* global, size_t bytes, size_t zeros = 0);
// Closes a group of this thread's copies.
void __pipeline_commit();
// Waits until at most `groups` of the thread's newest groups are still in flight.
void __pipeline_wait_prior(size_t groups);
