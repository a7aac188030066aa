#include "network.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstddef>
#include <cstring>
#include <iterator>

#include "base/failure.h"
#include "base/text.h"

namespace grading {

// The runner's channel is made by socketpair(), which stays allowed.
void forbid_sockets() {
#if defined(__x86_64__) || defined(__aarch64__)
#ifdef __x86_64__
  constexpr unsigned kOwnKind = AUDIT_ARCH_X86_64;
#else
  constexpr unsigned kOwnKind = AUDIT_ARCH_AARCH64;
#endif
  // Other ways to a socket: a ring of requests, and the calls of a 32-bit program.
  constexpr unsigned kIoUringSetup = 425;
  constexpr unsigned kFirstX32Call = 1U << 30;
  // A jump names how many steps to skip if its test holds, and how many if not.
  sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kOwnKind, 0, 5),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, kFirstX32Call, 3, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kIoUringSetup, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
  };
  const sock_fprog filter{std::size(steps), steps};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) {
    throw BrokenSetup(text("seccomp cannot keep code off the network: ", std::strerror(errno)));
  }
#else
  throw BrokenSetup("only on x86-64 and Arm64 can code be kept off the network");
#endif
}

}  // namespace grading
