#include "host.h"

#include "api.h"
#include "launch_state.h"

namespace cucpu {

constinit thread_local Host* host = nullptr;
bool several_host_threads = false;

namespace {

// Sites take time on the host, so they are made only when needed.
struct HostAccess {
  Access::Type type;
  uintptr_t address;
  size_t bytes;
  uintptr_t pc;

  Site* site() const { return host->trail.host_site(pc); }
  Finding finding(Kind kind, const Variable& variable, const std::string& problem) const {
    return {kind, place_of(site()),
            text("the host ", type == Access::kRead ? "reads " : "writes ",
                 variable.element_at(address, bytes > 16 ? 1 : bytes),
                 bytes > 16 ? text(" and on, ", bytes, " bytes in all") : "", problem)};
  }
  Finding outside(const Variable& variable) const {
    return finding(Kind::kOutOfBounds, variable,
                   ", but " + variable.describe_size(bytes > 16 ? 1 : bytes));
  }
};

[[noreturn]] void fail(const Finding& finding) {
  host->unwritten.conclude();
  report_and_exit(finding);
}

[[noreturn]] void fail_in_heap(const HostAccess& access, const HeapBlock& block) {
  Finding finding = block.freed
                        ? access.finding(Kind::kUseAfterFree, block, ", which has been freed")
                        : access.outside(block);
  finding.note(place_of(block.freed_at), "it was freed here")
      .note(place_of(block.allocated_at), "it was allocated here");
  fail(finding.advise(block.freed ? "free memory only after its last use"
                                  : "check the index, and remember that malloc counts bytes: "
                                    "count * sizeof(float)"));
}

void check_order(const HostAccess& access, Region& region) {
  static uintptr_t reported_pc = 0;
  static unsigned reported_in = 0;
  const Timeline& timeline = the<Timeline>();
  if (timeline.idle() || (access.pc == reported_pc && generation == reported_in)) return;
  const auto conflict =
      timeline.conflict(region, access.address, access.bytes, access.type != Access::kRead, {});
  const Operation* operation = conflict.operation;
  std::string problem = conflict.wrote ? " may still be writing it" : " may still be reading it";
  if (operation == nullptr && region.space == Space::kManaged &&
      !current_device().concurrentManagedAccess) {
    operation = timeline.running_kernel();
    problem = " may still be running, and this device allows no use of managed memory meanwhile";
  }
  if (operation == nullptr) return;
  reported_pc = access.pc;
  reported_in = generation;
  if (std::exchange(region.raced_in, generation) == generation) return;
  report(access.finding(Kind::kMissingSync, region, text(" while ", operation->describe(), problem))
             .note(operation->where(), "that was started here, and the call does not wait for it")
             .advise("first call cudaDeviceSynchronize(), or synchronize with that stream"));
}

Region* check_region(const HostAccess& access) {
  const Memory& memory = the<Memory>();
  Region* region = memory.find(access.address);
  if (region == nullptr && in_arena(access.address)) region = memory.overrun_by(access.address);
  if (region == nullptr || region->space == Space::kShared) return nullptr;
  if (!region->host_may_touch()) {
    Finding finding = access.finding(Kind::kDevicePointerOnHost, *region,
                                     text(", but ", region->name, " is in the device's memory"));
    fail(region->add_history(finding).advise(
        region->declared ? "use cudaMemcpyToSymbol and cudaMemcpyFromSymbol, or make it __managed__"
                         : "copy between it and a host array with cudaMemcpy, or allocate it with "
                           "cudaMallocManaged"));
  }
  if (!region->admits(access.address, access.bytes)) {
    if (region->borrowed) return nullptr;
    Finding finding = region->freed
                          ? access.finding(Kind::kUseAfterFree, *region, ", which has been freed")
                          : access.outside(*region);
    fail(region->add_history(finding).advise(
        region->freed ? "free memory only after its last use"
                      : "check the index, and remember that allocation sizes are in bytes"));
  }
  check_order(access, *region);
  return region;
}

void suspect(const HostAccess& access, const Variable* variable, Region* region) {
  const bool local = variable == nullptr;
  if (local) variable = host->trail.local_at(access.address);
  Variable nameless{access.address, access.bytes, "an array"};
  Site* site = access.site();
  place_of(site);
  if (variable == nullptr) {
    if (junk_copied_to_host_at == nullptr || on_host_stack(access.address)) return;
    const Symbol symbol = symbol_at(access.address);
    if (symbol.bytes != 0) nameless = {symbol.begin, symbol.bytes, intern(symbol.name)};
    variable = &nameless;
  }
  UnwrittenRead read{site, *variable, region, access.address, access.bytes};
  // Library code moves unset bytes about, and a narrow value can equal the poison by chance. For
  // these only arithmetic counts.
  if (!site->own_line || access.bytes < 4) read.variable.shape = &kShapeOf<float>;
  host->unwritten.on_read(read, local);
}

}  // namespace

void check_host_access(Access::Type type, uintptr_t address, size_t bytes, uintptr_t pc) {
  if (several_host_threads) return;
  const HostAccess access{type, address, bytes, pc};
  if (host->unwritten.any()) [[unlikely]]
    host->unwritten.poll();
  const Variable* variable = nullptr;
  Region* region = nullptr;
  if (in_heap(address)) {
    const HeapBlock* block = heap_block_at(address);
    if (block != nullptr && (block->freed || !block->holds(address, bytes)))
      fail_in_heap(access, *block);
    variable = block;
  }
  if (in_arena(address) || outside_arena.holds(address)) {
    region = check_region(access);
    if (region != nullptr) variable = region;
  }
  if (type != Access::kRead) {
    if (host->unwritten.any()) host->unwritten.on_store(address, nullptr, nullptr);
  } else if (bytes <= 16 && is_poison(address)) [[unlikely]] {
    suspect(access, variable, region);
  }
}

}  // namespace cucpu
