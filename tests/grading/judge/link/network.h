// Keeps the student's code off the network, where no namespace can.
#pragma once

namespace grading {

// For the judge, and for good for all that it starts. Throws BrokenSetup.
void forbid_sockets();

}  // namespace grading
