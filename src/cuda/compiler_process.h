// One run of the program in src/compiler/, beside R.
#pragma once

#include <sys/types.h>

#include <string>

namespace cuarray::cuda {

class CompilerProcess {
 public:
  explicit CompilerProcess(const std::string& request);
  CompilerProcess(const CompilerProcess&) = delete;
  CompilerProcess& operator=(const CompilerProcess&) = delete;
  // Ends the process, unless this is a fork of the one that started it.
  ~CompilerProcess();

  bool has_ended();
  // Waits for the end.
  std::string reply();

 private:
  // A file in memory. Unlike a pipe, it never makes either side wait.
  class File {
   public:
    File();
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();
    const int descriptor;
  };

  void reap(int options);

  File reply_;
  pid_t parent_;
  // Zero once it has ended.
  pid_t process_ = 0;
};

}  // namespace cuarray::cuda
