#include "cuda/compiler_process.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "core/base/error.h"
#include "core/runtime/runtime.h"

namespace cuarray::cuda {
namespace {

void require(bool succeeded, int cause) {
  if (!succeeded) {
    throw Error(Fault::compile, "the compiler " + settings().compiler +
                                    " could not be run: " + std::strerror(cause));
  }
}

}  // namespace

CompilerProcess::File::File() : descriptor(memfd_create("cuarray", MFD_CLOEXEC)) {
  require(descriptor >= 0, errno);
}

CompilerProcess::File::~File() { close(descriptor); }

CompilerProcess::CompilerProcess(const std::string& request) : parent_(getpid()) {
  const File input;
  const ssize_t written = pwrite(input.descriptor, request.data(), request.size(), 0);
  require(written == static_cast<ssize_t>(request.size()), errno);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input.descriptor, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, reply_.descriptor, STDOUT_FILENO);
  // In a group of its own, it does not hear the terminal's interrupt.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::string program = settings().compiler;
  const std::array<char*, 2> arguments{program.data(), nullptr};
  const int failure =
      posix_spawn(&process_, program.c_str(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  require(failure == 0, failure);
}

CompilerProcess::~CompilerProcess() {
  if (getpid() == parent_ && !has_ended()) {
    kill(process_, SIGKILL);
    reap(0);
  }
}

// A failure other than a signal means that other code has reaped it.
void CompilerProcess::reap(int options) {
  while (process_ != 0) {
    const pid_t found = waitpid(process_, nullptr, options);
    if (found == 0) {
      return;
    }
    process_ = found < 0 && errno == EINTR ? process_ : 0;
  }
}

bool CompilerProcess::has_ended() {
  reap(WNOHANG);
  return process_ == 0;
}

std::string CompilerProcess::reply() {
  reap(0);
  std::string bytes(lseek(reply_.descriptor, 0, SEEK_END), '\0');
  const ssize_t read = pread(reply_.descriptor, bytes.data(), bytes.size(), 0);
  require(read == static_cast<ssize_t>(bytes.size()), errno);
  return bytes;
}

}  // namespace cuarray::cuda
