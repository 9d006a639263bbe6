// What passes between cuarray and its compiler's process.
//
// A request is texts that each end in a zero byte, in four groups that each end in an empty text:
// the source, NVRTC's options, the C++ names to look up, and each header's name and contents.
// A reply ends in one of these bytes. Before it stands NVRTC's log, or else the symbol of each name
// on a line of its own and then the code.
#pragma once

namespace cuarray::compiler {

constexpr char kCompiled = '+';
constexpr char kRefused = '-';

}  // namespace cuarray::compiler
