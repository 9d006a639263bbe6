// Lets an interrupt or a time limit end one long piece of work. Only work that writes nothing but
// its own results may heed it, since it is left half done.
#pragma once

#include <exception>

namespace cuarray {

// src/r/ turns this into the condition that the poll met.
class Interrupted : public std::exception {};

// While one lives, the thread that made it polls for an interrupt whenever it is asked about one,
// but at most every few milliseconds.
class InterruptWatch {
 public:
  // An interrupt also sets `word`, if there is one, for a running kernel to see.
  explicit InterruptWatch(volatile unsigned long long* word = nullptr);
  ~InterruptWatch();
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;

  static void set_poll(bool (*poll)());

  // Whether this is the thread that polls.
  static bool is_listening();
  // Any thread may ask. It is false where nothing is watching.
  static bool is_interrupted() noexcept;
  static void throw_if_interrupted();
};

// Runs work that skips what is left of it once InterruptWatch::is_interrupted().
template <class Work>
void interruptibly(bool may_take_long, Work work) {
  if (!may_take_long) {
    work();
    return;
  }
  const InterruptWatch watch;
  work();
  InterruptWatch::throw_if_interrupted();
}

}  // namespace cuarray
