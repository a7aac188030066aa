// Finds, in what a compiler or linker printed, the first thing that a student should mend.
#pragma once

#include <string>

#include "failure.h"

namespace grading {

// `file` is the student's file and `source` its text.
Finding first_compile_error(const std::string& output, const std::string& file,
                            const std::string& source);

// The start of the output, without the lines about code that the student did not write.
std::string excerpt_of(const std::string& output);

}  // namespace grading
