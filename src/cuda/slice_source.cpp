#include "cuda/slice_source.h"

#include <algorithm>
#include <array>
#include <map>
#include <sstream>
#include <utility>

#include "cuda/source.h"
#include "engine/indices.h"

namespace cuarray::cuda {
namespace {

using Pass = SliceProgram::Pass;
using Role = SliceProgram::Role;
using Words = std::array<std::uint64_t, 2>;

// The instructions that unrolling may write out for one pass, and for them all.
constexpr Length kMostUnrolledInPass = 2048;
constexpr Length kMostUnrolled = 16384;

// About how many instructions an element takes, once its offsets are known.
Length weight_of(const Kernel& kernel) {
  Length weight = 0;
  for (const Instruction& step : kernel.code) {
    if (step.code == Code::draw || step.code == Code::distribution) {
      weight += 400;
    } else if (step.code == Code::apply) {
      weight += step.op != Op::power && is_long(step.op, step.type) ? 40 : 2;
    } else if (step.type != DType::index && step.code != Code::argument) {
      weight += 1;
    }
  }
  return weight + (kernel.task == Task::reduce ? 4 : 1);
}

Length divisor_in(const Scalar& argument) {
  const auto by = argument.as<scalar::Divisor>();
  Length low = 0;
  Length high = Length{1} << by.shift;
  while (high - low > 1) {
    const Length middle = (low + high) / 2;
    (scalar::quotient(middle, by) == 0 ? low : high) = middle;
  }
  return high;
}

class Writer {
 public:
  explicit Writer(const SliceProgram& program) : program_(program) {
    for (std::ostringstream* stream : {&body_, &fields_}) {
      stream->imbue(std::locale::classic());
    }
  }

  SliceSource finish() {
    declare_arrays();
    body_ << "  bool holds = true;\n#pragma unroll 1\n"
          << "  for (long long round = 0; round < in.rounds; ++round) {\n"
          << "    const Bits shift = in.key_shift + round * in.key_step;\n";
    // The shift is zero, but keeps the compiler from filling the registers with their elements.
    for (std::size_t k = 0; k < program_.arrays.size(); ++k) {
      if (program_.arrays[k].role == Role::constant) {
        body_ << "    const auto* x" << k << " = in.data" << k << " + (round >> 62);\n";
      }
    }
    std::for_each(program_.passes.begin(), program_.passes.end(),
                  [this](const Pass& pass) { write_pass(pass); });
    body_ << "    holds = holds && x" << program_.outputs.back() << "[0] != 0;\n";
    for (std::size_t k = 0; k < program_.carried.size(); ++k) {
      const int output = program_.outputs[program_.carried[k]];
      write_copy("x" + std::to_string(k) + "[at]", "x" + std::to_string(output) + "[at]", output);
    }
    body_ << "    Own::meet();\n  }\n";
    for (std::size_t k = 0; k < program_.outputs.size(); ++k) {
      const int output = program_.outputs[k];
      write_copy("in.out" + std::to_string(k) + "[slice + at * in.slices]",
                 k + 1 < program_.outputs.size() ? "x" + std::to_string(output) + "[at]" : "holds",
                 output);
    }
    return {whole_text(), std::move(values_)};
  }

 private:
  [[nodiscard]] bool has(Code code) const {
    return std::any_of(program_.passes.begin(), program_.passes.end(),
                       [code](const Pass& pass) { return has_code(pass.kernel, code); });
  }

  [[nodiscard]] std::string whole_text() const {
    const std::string team = std::to_string(program_.team);
    const std::string threads = program_.team == 1 ? std::to_string(kSlicesInBlock) : team;
    // A thread that keeps a slice in its registers would otherwise take them all.
    const std::string blocks = std::to_string(
        program_.team > 1 ? 1024 / program_.team : (program_.carried.empty() ? 3 : 4));
    return std::string("#include \"engine/indices.h\"\n#include \"engine/operations.h\"\n") +
           "#include \"engine/reducers.h\"\n#include \"engine/slices.cuh\"\n" +
           (has(Code::distribution) ? "#include \"distributions/table.h\"\n" : "") +
           (has(Code::draw) ? "#include \"random/table.h\"\n" : "") +
           "namespace cuarray::scalar {\nusing namespace grid;\nusing Bits = unsigned long "
           "long;\n" +
           "using Own = Team<" + team + ">;\nstruct Arguments {\n" + fields_.str() + "};\n" +
           "extern \"C\" __global__ void __launch_bounds__(" + threads + ", " + blocks +
           ") run_slices(const Arguments in) {\n  const long long slice = (1LL * blockIdx.x * " +
           threads + " + threadIdx.x) / " + team + ";\n  if (slice >= in.slices) return;\n" +
           body_.str() + "}\n}\n";
  }

  void declare_arrays() {
    for (std::size_t k = 0; k < program_.arrays.size(); ++k) {
      const auto& [role, type, length] = program_.arrays[k];
      const std::string own = std::to_string(k);
      if (role != Role::own) {
        fields_ << "  const " << c_type(type) << "* data" << own << "; long long across" << own
                << ", along" << own << ";\n";
      }
      if (role == Role::input || role == Role::carried) {
        body_ << "  const Strided<" << c_type(type) << "> " << (role == Role::input ? "x" : "start")
              << own << "{in.data" << own << " + slice * in.across" << own << ", in.along" << own
              << "};\n";
      }
      if (role == Role::own || role == Role::carried) {
        body_ << (program_.team > 1 ? "  __shared__ " : "  ") << c_type(type) << " x" << own << "["
              << length << "];\n";
      }
      if (role == Role::carried) {
        write_copy("x" + own + "[at]", "start" + own + "[at]", static_cast<int>(k));
      }
    }
    body_ << "  Own::meet();\n";
    for (std::size_t k = 0; k < program_.outputs.size(); ++k) {
      fields_ << "  " << c_type(program_.arrays[program_.outputs[k]].type) << "* out" << k << ";\n";
    }
    fields_ << "  long long slices, rounds;\n  Bits key_shift, key_step;\n";
  }

  void write_copy(const std::string& to, const std::string& from, int array) {
    body_ << "    Own::each<" << program_.arrays[array].length << ", true>([&](int at) { " << to
          << " = " << from << "; });\n";
  }

  // Numbers that simplify the code are written out, and equal ones share a field.
  std::string value_of(const Pass& pass, const Instruction& step) {
    const Scalar& value = pass.kernel.arguments[step.b];
    if (step.type == DType::index) {
      return "Index{" + std::to_string(value.as<Length>()) + "}";
    }
    for (const int number : {0, 1, 2}) {
      const bool is_double = step.type == DType::float64;
      if ((is_double || is_integral(step.type)) &&
          value.as<Words>() == (is_double ? Scalar(1.0 * number) : Scalar(number)).as<Words>()) {
        return std::to_string(number) + (is_double ? ".0" : "");
      }
    }
    const auto [entry, is_new] = fields_by_value_.try_emplace(
        {step.type, value.as<Words>()}, "c" + std::to_string(fields_by_value_.size()));
    if (is_new) {
      fields_ << "  alignas(8) " << c_type(step.type) << " " << entry->second << ";\n";
      const auto words = value.as<Words>();
      values_.insert(values_.end(), words.begin(), words.begin() + argument_words(step));
    }
    const bool varies = std::count(pass.keys.begin(), pass.keys.end(), step.b) > 0;
    return varies ? "same_bits<double>(same_bits<Bits>(in." + entry->second + ") + shift)"
                  : "in." + entry->second;
  }

  static std::string element(const SliceProgram::Place& place, const std::string& at) {
    return "x" + std::to_string(place.array) + "[" + std::to_string(place.offset) + " + " + at +
           "]";
  }

  // Defines each register r<k>, from the position in r0.
  void write_steps(const Pass& pass) {
    const Kernel& kernel = pass.kernel;
    const auto name = [](Register index) { return "r" + std::to_string(index); };
    // In a reduction, what the position has been divided by in each register, if it is known.
    std::vector<Length> divided(kernel.code.size());
    divided[0] = kernel.task == Task::reduce ? 1 : 0;
    const Length inner = kernel.reduction.inner;
    body_ << (has_code(kernel, Code::draw) ? "      Normals normals;\n" : "");
    for (std::size_t index = 1; index < kernel.code.size(); ++index) {
      const Instruction& step = kernel.code[index];
      body_ << "      const " << c_type(step.type) << " r" << index << " = ";
      if (step.code == Code::argument) {
        body_ << value_of(pass, step);
      } else if (step.code == Code::load) {
        body_ << element(pass.reads.at(step.b), name(step.a));
      } else if (step.code == Code::quotient) {
        const Length divisor = divisor_in(kernel.arguments[step.b]);
        const Length before = divided[step.a];
        // The compiler cannot see that this leaves the place along the sum as it is.
        if (before > 0 && inner % (before * divisor) == 0) {
          divided[index] = before * divisor;
          body_ << "Index(Unsigned(inner) / " << divided[index] << ") + " << inner / divided[index]
                << " * rest";
        } else {
          body_ << "static_cast<Unsigned>(" << name(step.a) << ") / " << divisor;
        }
      } else {
        body_ << expression(step, name);
      }
      body_ << ";\n";
    }
  }

  const char* unrolls(const Kernel& kernel) {
    const Length written = ceil_div(kernel.count, program_.team) * weight_of(kernel);
    const bool fits = written <= kMostUnrolledInPass && unrolled_ + written <= kMostUnrolled;
    unrolled_ += fits ? written : 0;
    return fits ? "true" : "false";
  }

  void write_pass(const Pass& pass) {
    const Kernel& kernel = pass.kernel;
    const Reduction& shape = kernel.reduction;
    const std::string value = "r" + std::to_string(kernel.value);
    const std::string target = "r" + std::to_string(kernel.target);
    body_ << "    {\n    using Index = " << (kernel.wide ? "long long" : "int")
          << ";\n    using Unsigned = unsigned" << (kernel.wide ? " long long" : "") << ";\n";
    if (kernel.task == Task::reduce) {
      body_ << "    Own::fold<" << info(shape.reducer).identifier << ", " << shape.inner << ", "
            << shape.length << ", " << shape.outer << ", " << shape.lanes << ", "
            << std::clamp<Length>(shape.length / shape.lanes, 1, unroll_for(kernel)) << ", "
            << unrolls(kernel) << ">(&" << element(pass.out, "0") << ", " << shape.skip_missing
            << ", [&](int inner, int rest) {\n      const Index r0 = inner + " << shape.inner
            << " * rest;\n";
    } else {
      body_ << "    Own::each<" << kernel.count << ", " << unrolls(kernel) << ">([&](Index r0) {\n";
    }
    write_steps(pass);
    if (kernel.task == Task::reduce) {
      body_ << "      return " << value;
    } else if (kernel.task == Task::scatter) {
      body_ << "      if (" << target << " >= 0) " << element(pass.out, target) << " = " << value;
    } else if (kernel.task == Task::scatter_largest) {
      body_ << "      if (" << target << " >= 0) Own::keep_largest(" << element(pass.out, target)
            << ", " << value << ")";
    } else {
      body_ << "      " << element(pass.out, "r0") << " = " << value;
    }
    body_ << ";\n    });\n    Own::meet();\n    }\n";
  }

  const SliceProgram& program_;
  std::ostringstream body_;
  std::ostringstream fields_;
  std::map<std::pair<DType, Words>, std::string> fields_by_value_;
  std::vector<std::uint64_t> values_;
  Length unrolled_ = 0;
};

}  // namespace

SliceSource generate_source(const SliceProgram& program) { return Writer(program).finish(); }

}  // namespace cuarray::cuda
