#include "cuda/compiler.h"

#include <nvrtc.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <list>
#include <thread>
#include <utility>

#include "compiler/protocol.h"
#include "core/base/error.h"
#include "core/runtime/counters.h"
#include "core/runtime/disk_cache.h"
#include "core/runtime/kernel_headers.h"
#include "core/runtime/runtime.h"
#include "cuda/source.h"

namespace cuarray::cuda {
namespace {

// A compiler's process takes some 200 MB.
constexpr int kMostAtOnce = 8;

// The card's own capability if NVRTC knows it, and otherwise the nearest below.
int nearest_supported(int capability) {
  const std::vector<int> supported = supported_capabilities();
  const auto above = std::upper_bound(supported.begin(), supported.end(), capability);
  return above == supported.begin() ? capability : *std::prev(above);
}

std::vector<std::string> options_for(const Source& source, int capability) {
  const int target = nearest_supported(capability);
  return {"--std=c++17", source.allows_fma ? "--fmad=true" : "--fmad=false",
          "--device-as-default-execution-space",
          (target == capability ? "-arch=sm_" : "-arch=compute_") + std::to_string(target)};
}

std::string key_for(const Source& source, int capability) {
  int major = 0;
  int minor = 0;
  nvrtcVersion(&major, &minor);
  std::string key =
      std::to_string(major) + "." + std::to_string(minor) + " " + kernel_headers().digest;
  for (const std::vector<std::string>& words : {options_for(source, capability), source.names}) {
    for (const std::string& word : words) {
      key += " " + word;
    }
  }
  return key + "\n" + source.text;
}

void add_group(std::string& request, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    request.append(text).push_back('\0');
  }
  request.push_back('\0');
}

int most_at_once() {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof(cores), &cores);
  return std::min(CPU_COUNT(&cores), kMostAtOnce);
}

}  // namespace

std::vector<int> supported_capabilities() {
  int count = 0;
  nvrtcGetNumSupportedArchs(&count);
  std::vector<int> supported(count);
  nvrtcGetSupportedArchs(supported.data());
  return supported;
}

// The compilations that were started and have not been collected. Nothing attends to them in the
// background, so there is no thread for a fork, an unload or R's end to upset.
class Queue {
 public:
  static std::list<Compilation*>& members() {
    static auto& all = *new std::list<Compilation*>;
    static const Closer closer;
    return all;
  }

  static void advance(int room) {
    for (Compilation* member : std::list(members())) {
      try {
        if (member->process_ && member->process_->has_ended()) {
          member->collect();
        } else if (room-- > 0 && !member->process_) {
          member->spawn();
        }
      } catch (const Error&) {
        // Whoever needs the code tries again, and gets the error.
        members().remove(member);
      }
    }
  }

 private:
  // Keeps what is finished for the next process, and ends the rest.
  struct Closer {
    ~Closer() {
      if (getpid() == owner) {
        // R may by now have removed a cache that was temporary.
        if (access(settings().cache_directory.c_str(), W_OK) == 0) {
          advance(0);
        }
        for (Compilation* member : members()) {
          member->process_.reset();
        }
      }
    }
    pid_t owner = getpid();
  };
};

Source source_of(const Kernel& kernel) {
  const bool is_user_code = kernel.program != nullptr;
  return {generate_source(kernel), is_user_code && kernel.program->allows_fma, is_user_code};
}

Compilation::Compilation(Source source, int capability)
    : source_(std::move(source)),
      options_(options_for(source_, capability)),
      key_(key_for(source_, capability)) {
  const DiskCache prebuilt(settings().prebuilt_directory);
  code_ = prebuilt.read(key_);
  if (code_.empty()) {
    code_ = DiskCache(settings().cache_directory).find(key_);
  }
  // A card also runs the code for the first of its generation.
  if (code_.empty() && capability % 10 != 0) {
    code_ = prebuilt.read(key_for(source_, capability - capability % 10));
  }
}

Compilation::~Compilation() { Queue::members().remove(this); }

void Compilation::spawn() {
  const KernelHeaders& headers = kernel_headers();
  std::vector<std::string> included;
  for (std::size_t k = 0; k < headers.names.size(); ++k) {
    included.insert(included.end(), {headers.names[k], headers.texts[k]});
  }
  std::string request;
  for (const auto& group : {{source_.text}, options_, source_.names, included}) {
    add_group(request, group);
  }
  process_ = std::make_unique<CompilerProcess>(request);
}

void Compilation::collect() {
  Queue::members().remove(this);
  std::string reply = std::exchange(process_, nullptr)->reply();
  if (reply.empty() ||
      (reply.back() != compiler::kCompiled && reply.back() != compiler::kRefused)) {
    throw Error(Fault::compile, "the compiler's process ended early, perhaps for want of memory");
  }
  const bool refused = reply.back() == compiler::kRefused;
  reply.pop_back();
  if (refused) {
    throw Error(Fault::compile, source_.is_user_code ? reply
                                                     : "a generated kernel did not compile:\n" +
                                                           reply + "\n" + source_.text);
  }
  code_ = std::move(reply);
  DiskCache(settings().cache_directory).keep(key_, code_);
}

void Compilation::start() {
  if (code_.empty() && !std::exchange(started_, true)) {
    Queue::members().push_back(this);
    record_event(Event::compile, 0, [] { Queue::advance(most_at_once()); });
  }
}

bool Compilation::is_ready() {
  // Asking the system takes as long as a launch, so it is not done at each one.
  constexpr double kSecondsBetweenLooks = 2e-3;
  static double next_look = 0;
  if (code_.empty() && started_ && seconds_now() > next_look) {
    Queue::advance(most_at_once());
    next_look = seconds_now() + kSecondsBetweenLooks;
  }
  return !code_.empty();
}

std::string_view Compilation::after_lines(std::size_t lines) {
  if (code_.empty()) {
    const auto wait = [this] {
      if (!process_) {
        spawn();
      }
      collect();
    };
    // One that was started has been counted.
    record_event(Event::compile, 0, wait, started_ ? 0 : 1);
    Queue::advance(most_at_once());
  }
  std::string_view rest = code_;
  while (lines-- > 0) {
    rest.remove_prefix(rest.find('\n') + 1);
  }
  return rest;
}

std::string_view Compilation::code() { return after_lines(source_.names.size()); }

std::string Compilation::symbol(std::size_t name) {
  const std::string_view rest = after_lines(name);
  return std::string(rest.substr(0, rest.find('\n')));
}

void Compilation::finish_all() {
  while (!Queue::members().empty()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    Queue::advance(most_at_once());
  }
}

}  // namespace cuarray::cuda
