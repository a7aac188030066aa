// Turns preprocessed CUDA C++ into plain C++ that calls the hooks of <cucpu/hooks.h>.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cucpu {

struct Diagnostic {
  // A name may be the program's own, so kUnsupportedName counts only if the compiler misses it.
  enum Kind { kWarning, kError, kUnsupported, kUnsupportedName };
  Kind kind;
  std::string file;
  int line;
  std::string message;
  std::string name = {};
};

struct Translation {
  std::string text;
  std::vector<Diagnostic> diagnostics;
};

// With `checked`, loops, barriers and local variables also announce themselves to the runtime.
// Any text is accepted: what makes no sense is left for the compiler to explain.
// Findings in files under a folder of `libraries` point to the line that called them.
Translation translate(std::string_view preprocessed, bool checked,
                      const std::vector<std::string>& libraries = {});

}  // namespace cucpu
