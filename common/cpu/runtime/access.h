// The checks on each access that a kernel makes.
#pragma once

#include "races.h"

namespace cucpu {

// Lets the checks that were waiting see what the last access did.
// g++ announces a struct copy's store before its load, so at a read the store may be yet to come.
void settle(Thread& thread, bool at_read = false);
void finish_checks(Thread& thread);

// In faults.cpp.
// The region of an access, or null if it is to something harmless, such as the kernel's arguments.
// A bad address ends the thread.
Region* find_region(const Access& access);
Finding describe_bad_address(const Access& access);
[[noreturn]] void fail_outside(const Variable& variable, const Access& access);
// `variable` is what the next access went to, if anything.
[[noreturn]] void fail_on_index(const BadIndex& bad, const Variable* variable);
Finding describe_bad_index(const BadIndex& bad, const Variable* variable);
[[noreturn]] void fail_on_alignment(uintptr_t address, size_t alignment, std::string_view what,
                                    Site* site);
bool in_program_image(uintptr_t address);
// What an address lies in or just beside, or null.
const Variable* variable_near(const Thread& thread, uintptr_t address);

void suspect_unwritten(Thread& thread, const Access& access, Region* region);
void note_store(Thread& thread, const Access& access, Region& region);
// Notes a read that may be waiting for another thread, and lets the others run if so.
void poll(Thread& thread, uintptr_t address, Site* site);
void before_volatile_access(Thread& thread, Access::Type type, uintptr_t address, uintptr_t pc);

inline void check_local_access(Thread& thread, Access::Type type, uintptr_t address, size_t bytes,
                               uintptr_t pc) {
  const auto access = [&] { return Access{type, address, bytes, thread.trail.device_site(pc)}; };
  const size_t offset = address - thread.stack;
  if (offset >= Thread::kStackBytes) {
    const Variable* array = thread.arrays.owner(offset - Thread::kStackBytes);
    if (array == nullptr) array = thread.arrays.owner(0);
    if (array != nullptr && !array->holds(address, bytes)) fail_outside(*array, access());
  }
  if (type == Access::kWrite) {
    if (thread.unsettled) thread.unwritten.on_store(address, nullptr, nullptr);
  } else if (is_poison(address) || (bytes == 1 && *reinterpret_cast<uint8_t*>(address) > 1)) {
    suspect_unwritten(thread, access(), nullptr);
  }
}

// An access within one of the thread's arrays, to a value that is set, needs no more.
[[gnu::always_inline]] inline bool is_plain_local_access(const Thread& thread, uintptr_t address,
                                                         size_t bytes) {
  const Variable* array = thread.arrays.owner(address - thread.stack - Thread::kStackBytes);
  return array != nullptr && !thread.unsettled && bytes > 1 && array->holds(address, bytes) &&
         !is_poison(address);
}

// Most other accesses are a read of one word that needs no finding and nothing new to be set up.
// This does what check_access would, with no call, or else does nothing and returns false.
[[gnu::always_inline]] inline bool try_plain_read(Thread& thread, uintptr_t address, uintptr_t pc) {
  Site* site = cached_site(thread.trail.path(), pc);
  Region* region = site != nullptr ? site->region : nullptr;
  if (region == nullptr || thread.unsettled || thread.accesses_left <= 0 ||
      !region->admits(address, 4))
    return false;
  const size_t offset = address - region->begin;
  Shadow& shadow = region->shadow;
  const Ordering& ordering = active_launch->ordering;
  if (!shadow.is_one_word(offset) || shadow.has_atomics || !ordering.is_simple() ||
      is_poison(address))
    return false;
  const bool shared = region->space == Space::kShared;
  const Stamp write = shadow.at(Shadow::kWrite, offset / 4);
  if (write.has(Stamp::kInFlight) || !ordering.is_simply_ordered(write, thread.index, shared))
    return false;
  Counters* counters = active_launch->counters;
  if (counters != nullptr && !counters->try_record(thread, site, *region, address, 4)) return false;
  const bool replaces =
      ordering.is_simply_ordered(shadow.at(Shadow::kRead, offset / 4), thread.index, shared);
  shadow.at(replaces ? Shadow::kRead : Shadow::kOtherRead, offset / 4) =
      Stamp(epoch, thread.index, site->id, 0);
  --thread.accesses_left;
  thread.last_read = address;
  thread.last_read_site = site;
  return true;
}

// Checks and counts a read or write that is about to happen, and returns its region, if any.
// `piece` is the widest access that the hardware could make of it, with a Counters::Manner.
[[gnu::always_inline]] inline Region* check_access(Thread& thread, Access::Type type,
                                                   uintptr_t address, size_t bytes, unsigned piece,
                                                   uintptr_t pc, unsigned flags = 0) {
  if (thread.unsettled) [[unlikely]] {
    if (thread.bad_index) fail_on_index(*thread.bad_index, variable_near(thread, address));
    settle(thread, type == Access::kRead);
  }
  if (address - thread.stack < Thread::kStackBytes + LocalArrays::kBytes) {
    check_local_access(thread, type, address, bytes, pc);
    return nullptr;
  }
  const Access access{type, address, bytes, thread.trail.device_site(pc), flags};
  Region* region = access.site->region;
  if (region == nullptr || !region->admits(address, bytes)) [[unlikely]] {
    region = find_region(access);
    if (region == nullptr) return nullptr;
  }
  if (--thread.accesses_left < 0) [[unlikely]]
    thread.block->pause();
  if (type == Access::kRead) {
    check_read(thread, access, *region);
    thread.last_read = address;
    thread.last_read_site = access.site;
    if (is_poison(address) || (bytes > 4 && is_poison(address + bytes - 1))) [[unlikely]] {
      suspect_unwritten(thread, access, region);
    }
  } else {
    note_store(thread, access, *region);
    check_write(thread, access, *region);
  }
  if (Counters* counters = active_launch->counters; counters && region->space != Space::kConstant) {
    const unsigned form = piece | (type == Access::kWrite ? Counters::kStore : 0u);
    for (size_t done = 0; done < bytes; done += piece % Counters::kStore) {
      counters->record(thread, access.site, *region, address + done, form);
    }
  }
  return region;
}

}  // namespace cucpu
