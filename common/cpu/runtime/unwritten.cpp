#include "unwritten.h"

#include <algorithm>
#include <cfenv>

#include "host.h"
#include "launch_state.h"

namespace cucpu {
namespace {

constexpr size_t kMostSuspects = 64;

const char* cure(const UnwrittenRead& read) {
  if (read.region == nullptr && current != nullptr && current->passed_barrier &&
      read.variable.shape->extents[0] != 0) {
    return "each thread has its own copy of this array. If the block should share it, declare it "
           "__shared__; if it holds sums, start them at 0";
  }
  if (read.region == nullptr) {
    return "new variables and arrays hold junk: give each a value first, such as 0 for a sum";
  }
  if (read.region->space == Space::kShared) {
    return "shared memory starts as junk in every block: write each element that is read, with 0 "
           "past the edge of the data";
  }
  if (current == nullptr) return "check that a kernel or the host writes every element first";
  return "new memory holds junk: copy the input to it or clear it with cudaMemset, or keep the "
         "sum in a local variable and store it once";
}

}  // namespace

void clear_invalid_flag() {
  if (std::fetestexcept(FE_INVALID) != 0) std::feclearexcept(FE_INVALID);
}

void report_use(const UnwrittenRead& read) {
  if (current != nullptr) {
    current->used_junk = true;
    current->used_junk_integer |= read.used_unless_copied;
    if (!active_launch->findings.is_first_at(read.site)) return;
  }
  const Region* region = read.region;
  Site* copied_at = region != nullptr ? region->junk_copied_at : junk_copied_to_host_at;
  if (region == nullptr && current != nullptr) copied_at = nullptr;
  Finding finding{Kind::kUninitialized, place_of(read.site),
                  text(who(), " uses ", read.variable.element_at(read.address, read.bytes),
                       ", which was never given a value")};
  if (place_of(copied_at) != finding.place) {
    finding.note(place_of(copied_at), "memory that nothing had written was copied here");
  }
  if (region != nullptr) region->add_history(finding);
  if (region != nullptr && region->space == Space::kShared && current != nullptr &&
      current->block->has_lost_threads()) {
    finding.advise("some threads of this block have returned, and fill their part of it no more");
  }
  if (region == nullptr && copied_at != nullptr) {
    finding.advise("check that the kernel writes every element: is the grid rounded up?");
  } else {
    finding.advise(cure(read));
  }
  if (current == nullptr) return report(finding);
  active_launch->findings.add(std::move(finding));
}

void UnwrittenReads::on_read(UnwrittenRead read, bool local) {
  // Structs are copied whole or in pieces of 8 bytes, padding and unset members included.
  const Shape::Element element = read.variable.shape->element;
  const bool record = element == Shape::kRecord || element == Shape::kConstructed;
  read.used_unless_copied =
      !read.only_arithmetic_counts && element != Shape::kFloat && read.bytes <= 8 &&
      (!record || (!local && read.bytes == 4 && read.variable.shape->element_bytes > 4));
  if (suspects_.empty()) {
    clear_invalid_flag();
    store_ = {};
  } else if (!suspects_.back().used_unless_copied) {
    suspects_.pop_back();
  } else if (suspects_.size() == kMostSuspects) {
    conclude();
  }
  suspects_.push_back(read);
}

void UnwrittenReads::poll() {
  if (suspects_.empty()) return;
  if (std::fetestexcept(FE_INVALID) != 0) {
    clear_invalid_flag();
    const UnwrittenRead used = suspects_.back();
    suspects_.pop_back();
    report_use(used);
  } else if (current == nullptr && suspects_.back().used_unless_copied &&
             on_host_stack(suspects_.back().address) &&
             suspects_.back().variable.bytes == suspects_.back().bytes) {
    report_use(suspects_.back());  // Such as a pointer that goes to a kernel unallocated.
    suspects_.pop_back();
  } else if (store_.address != 0) {
    // A narrow copy fills only half a word, so the first bytes decide.
    const auto* stored = reinterpret_cast<const uint8_t*>(store_.address);
    const bool same = *stored == 0xA5 || (suspects_.back().bytes == 1 && *stored == 0x7F);
    if (store_.address == suspects_.back().address && suspects_.back().used_unless_copied) {
      report_use(suspects_.back());  // `x += y` is no copy, even if it changes nothing.
      suspects_.pop_back();
    } else if (same) {
      // Padding may travel through memory, but a variable that is a kernel's result must be set.
      const UnwrittenRead& last = suspects_.back();
      if (last.region == nullptr && last.variable.shape->element < Shape::kRecord &&
          store_.region != nullptr && store_.region->space != Space::kShared) {
        report_use(last);
      }
      const auto copied = std::find_if(suspects_.rbegin(), suspects_.rend(),
                                       [](const auto& read) { return read.used_unless_copied; });
      if (copied != suspects_.rend()) copied->used_unless_copied = false;
      if (store_.region != nullptr) store_.region->junk_copied_at = store_.site;
    }
  }
  store_ = {};
}

void UnwrittenReads::conclude() {
  poll();
  for (const UnwrittenRead& read : std::exchange(suspects_, {})) {
    if (read.used_unless_copied) report_use(read);
  }
}

}  // namespace cucpu
