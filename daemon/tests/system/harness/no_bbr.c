// A kernel without BBR, preloaded into a relay, until its directory has a file "bbr-loaded".
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

int setsockopt(int socket, int level, int name, const void *value, socklen_t length) {
  typeof(&setsockopt) real = dlsym(RTLD_NEXT, "setsockopt");
  if (level != IPPROTO_TCP || name != TCP_CONGESTION || access("bbr-loaded", F_OK) == 0) {
    return real(socket, level, name, value, length);
  }
  // BBR may be this computer's default.
  real(socket, level, name, "reno", 4);
  return errno = ENOENT, -1;
}
