// The program that runs NVRTC, from a request on its input to a reply on its output.
//
// While NVRTC works it takes over its process's signals, and an interrupt then ends that process.
// So it cannot run inside R, on any thread.
#include <nvrtc.h>
#include <sys/prctl.h>

#include <csignal>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "compiler/protocol.h"

namespace {

using Texts = std::vector<std::string>;

void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) {
    throw std::runtime_error(std::string("NVRTC failed: ") + nvrtcGetErrorString(status));
  }
}

Texts read_group() {
  Texts group;
  for (std::string text; std::getline(std::cin, text, '\0') && !text.empty();) {
    group.push_back(text);
  }
  return group;
}

std::vector<const char*> c_strings(const Texts& texts, std::size_t first, std::size_t step) {
  std::vector<const char*> pointers;
  for (std::size_t k = first; k < texts.size(); k += step) {
    pointers.push_back(texts[k].c_str());
  }
  return pointers;
}

template <class GetSize, class Get>
std::string output_of(nvrtcProgram program, GetSize get_size, Get get) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  check(get(program, bytes.data()));
  return bytes;
}

std::string compile() {
  const std::string source = read_group().at(0);
  const Texts options = read_group();
  const Texts names = read_group();
  const Texts headers = read_group();
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.c_str(), "kernel.cu",
                           static_cast<int>(headers.size() / 2), c_strings(headers, 1, 2).data(),
                           c_strings(headers, 0, 2).data()));
  for (const std::string& name : names) {
    check(nvrtcAddNameExpression(program, name.c_str()));
  }
  const nvrtcResult status = nvrtcCompileProgram(program, static_cast<int>(options.size()),
                                                 c_strings(options, 0, 1).data());
  if (status == NVRTC_ERROR_COMPILATION) {
    throw std::runtime_error(output_of(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog));
  }
  check(status);
  std::string symbols;
  for (const std::string& name : names) {
    const char* symbol = nullptr;
    check(nvrtcGetLoweredName(program, name.c_str(), &symbol));
    symbols += std::string(symbol) + "\n";
  }
  // There is no machine code for a card that is newer than NVRTC.
  std::size_t size = 0;
  check(nvrtcGetCUBINSize(program, &size));
  return symbols + (size > 0 ? output_of(program, nvrtcGetCUBINSize, nvrtcGetCUBIN)
                             : output_of(program, nvrtcGetPTXSize, nvrtcGetPTX));
}

}  // namespace

int main() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::ios::sync_with_stdio(false);
  try {
    std::cout << compile() << cuarray::compiler::kCompiled;
  } catch (const std::exception& error) {
    std::cout << error.what() << cuarray::compiler::kRefused;
  }
}
