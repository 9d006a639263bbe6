#include "core/base/error.h"

#include <array>
#include <cstdio>

namespace cuarray {

const char* fault_name(Fault fault) {
  constexpr std::array kNames{"argument", "shape",  "memory",   "numerical",
                              "compile",  "device", "gradient", "internal"};
  return kNames.at(static_cast<std::size_t>(fault));
}

std::string describe_bytes(double bytes) {
  constexpr std::array kUnits{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB"};
  std::size_t unit = 0;
  while (bytes >= 1024 && unit + 1 < kUnits.size()) {
    bytes /= 1024;
    ++unit;
  }
  std::array<char, 48> text{};
  std::snprintf(text.data(), text.size(), "%.4g %s", bytes, kUnits.at(unit));
  return text.data();
}

}  // namespace cuarray
