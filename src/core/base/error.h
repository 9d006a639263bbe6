// The one exception that the engine throws. src/r/ turns it into a classed R condition.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace cuarray {

// `internal` is a bug in cuarray, which no input should reach.
enum class Fault : std::uint8_t {
  argument,
  shape,
  memory,
  numerical,
  compile,
  device,
  gradient,
  internal
};

class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  [[nodiscard]] Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

// The word in the condition's class: "shape" for cuarray_shape_error.
const char* fault_name(Fault fault);

// A size for a message, such as "1.5 GiB".
std::string describe_bytes(double bytes);

}  // namespace cuarray
