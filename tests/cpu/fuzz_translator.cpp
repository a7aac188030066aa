// A libFuzzer target. docs/cpu-backend.md gives the command.
#include <cstdint>
#include <cstdlib>

#include "translator_properties.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (!translation_keeps_lines(text, true) || !translation_keeps_lines(text, false)) std::abort();
  return 0;
}
