// A file system that misbehaves on demand, preloaded into a daemon. A path's name picks the fault.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(function) ((typeof(&function))dlsym(RTLD_NEXT, #function))
#define SOUND_BYTES 100000

static int descriptor_names(int descriptor, const char *word) {
  char link[32], path[PATH_MAX] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  return readlink(link, path, sizeof path - 1) > 0 && strstr(path, word);
}

// Looking at anything under "dead-mount" never returns. Rust probes statx with a null path.
int statx(int directory, const char *path, int flags, unsigned mask, struct statx *found) {
  const char *volatile given = path;
  while (given && strstr(given, "dead-mount")) pause();
  return REAL(statx)(directory, path, flags, mask, found);
}

// A file called "swapped" turns into a FIFO just as it is opened.
int open64(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int mode = va_arg(rest, int);
  va_end(rest);
  if (strstr(path, "/swapped") && unlink(path) == 0) mkfifo(path, 0600);
  return REAL(open64)(path, flags, mode);
}

// A file called "bad-sector" can be read only so far.
ssize_t pread64(int descriptor, void *buffer, size_t length, off64_t offset) {
  if (descriptor_names(descriptor, "bad-sector")) {
    if (offset >= SOUND_BYTES) return errno = EIO, -1;
    if (offset + length > SOUND_BYTES) length = SOUND_BYTES - offset;
  }
  return REAL(pread64)(descriptor, buffer, length, offset);
}

// The disk fills up under a file in the inbox.
ssize_t write(int descriptor, const void *buffer, size_t length) {
  if (descriptor_names(descriptor, "/inbox/") && lseek(descriptor, 0, SEEK_CUR) >= SOUND_BYTES) {
    return errno = ENOSPC, -1;
  }
  return REAL(write)(descriptor, buffer, length);
}

// While the user's home has a file "no-descriptors", every new connection fails for want of one.
int connect(int socket, const struct sockaddr *address, socklen_t length) {
  char sign[PATH_MAX];
  snprintf(sign, sizeof sign, "%s/no-descriptors", getenv("HOME"));
  if (access(sign, F_OK) == 0) return errno = EMFILE, -1;
  return REAL(connect)(socket, address, length);
}
