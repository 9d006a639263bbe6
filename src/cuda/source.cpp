#include "cuda/source.h"

#include <algorithm>
#include <sstream>

#include "core/base/error.h"
#include "core/graph/formula.h"
#include "engine/grids.h"

namespace cuarray::cuda {
namespace {

std::string argument_type(const Instruction& step) {
  if (step.code == Code::load) {
    return std::string("const ") + c_type(step.type) + "*";
  }
  return step.code == Code::quotient ? "Divisor" : c_type(step.type);
}

std::string name_of(const Kernel& kernel, Register index) {
  const Instruction& step = kernel.code[index];
  if (step.code == Code::argument) {
    return "in.a" + std::to_string(step.b);
  }
  return step.code == Code::position ? "positions[u]" : "r" + std::to_string(index) + "[u]";
}

// Marks the loads and all that they need. Issuing those first keeps many reads in flight.
std::vector<bool> needed_for_loads(const Kernel& kernel) {
  std::vector<bool> early(kernel.code.size());
  for (std::size_t index = kernel.code.size(); index-- > 0;) {
    const Instruction& step = kernel.code[index];
    early[index] = early[index] || step.code == Code::load;
    for (const Register operand : step.operands()) {
      if (early[index] && operand != kNoRegister) {
        early[operand] = true;
      }
    }
  }
  return early;
}

std::string program_call(const Kernel& kernel) {
  std::string call = "Program::run(in.words, positions[u]";
  for (const Register input : kernel.program->inputs) {
    call += ", " + name_of(kernel, input);
  }
  return call + ")";
}

// A program's Body is a template, so that it can come before the user's code and its macros.
void write_body(std::ostream& out, const Kernel& kernel) {
  const Program* program = kernel.program;
  out << (program != nullptr ? "template <class Program>\n" : "") << "struct Body {\n"
      << "  using Index = " << (kernel.wide ? "long long" : "int") << ";\n"
      << "  using Unsigned = unsigned" << (kernel.wide ? " long long" : "") << ";\n"
      << "  using Value = "
      << (program != nullptr ? "typename Program::Outcome" : c_type(kernel.value_type())) << ";\n"
      << "  static constexpr int kUnroll = " << unroll_for(kernel) << ";\n"
      << "  struct Arguments {\n";
  for (const Instruction& step : kernel.code) {
    if (step.takes_argument()) {
      out << "    alignas(8) " << argument_type(step) << " a" << step.b << ";\n";
    }
  }
  out << "    alignas(8) int end;\n";
  if (program != nullptr) {
    out << "    Word words[" << program->words.size() << "];\n";
  }
  out << "  };\n"
      << "  static __forceinline__ void run(const Arguments& in, const Index* positions, Value* "
         "values, Index* targets) {\n"
      << (has_code(kernel, Code::draw) ? "    Normals normals;\n" : "");
  const auto name = [&](Register index) { return name_of(kernel, index); };
  const std::vector<bool> early = needed_for_loads(kernel);
  for (const bool phase : {true, false}) {
    for (std::size_t index = 0; index < kernel.code.size(); ++index) {
      const Instruction& step = kernel.code[index];
      if (early[index] == phase && step.code != Code::argument && step.code != Code::position) {
        out << "    " << c_type(step.type) << " r" << index << "[kUnroll]; EACH r" << index
            << "[u] = " << expression(step, name) << ";\n";
      }
    }
  }
  out << "    EACH values[u] = "
      << (program != nullptr ? program_call(kernel) : name_of(kernel, kernel.value)) << ";\n";
  if (kernel.target != kNoRegister) {
    out << "    EACH targets[u] = " << name_of(kernel, kernel.target) << ";\n";
  }
  out << "  }\n};\n";
}

std::string template_call(const Kernel& kernel) {
  switch (kernel.task) {
    case Task::store:
      return "write_elements<Write::in_order, Body>";
    case Task::store_tiles:
      return "write_tiles<Body>";
    case Task::scatter:
      return "write_elements<Write::scattered, Body>";
    case Task::scatter_largest:
      return "write_elements<Write::largest, Body>";
    case Task::reduce:
      break;
  }
  return std::string("fold_elements<") + info(kernel.reduction.reducer).identifier + ", Body>";
}

std::ptrdiff_t count_long_steps(const Kernel& kernel) {
  return std::count_if(kernel.code.begin(), kernel.code.end(), [](const Instruction& step) {
    return step.code == Code::apply && is_long(step.op, step.type);
  });
}

// Left to itself, the compiler saves registers by putting arithmetic between a thread's loads.
// A stencil is quicker with all of them in flight. For a serial sum of short work it takes so many
// that too few blocks fit.
std::string entry_for(const Kernel& kernel) {
  const auto loads = std::count_if(kernel.code.begin(), kernel.code.end(),
                                   [](const Instruction& step) { return step.code == Code::load; });
  const bool is_short = kernel.program == nullptr && unroll_for(kernel) > 1 &&
                        count_long_steps(kernel) == 0 && !has_code(kernel, Code::draw);
  const Reducer reducer = kernel.reduction.reducer;
  const bool is_serial = reducer == Reducer::SerialSum || reducer == Reducer::SerialMean;
  const bool is_bounded = kernel.task == Task::reduce ? is_serial && loads <= 2 : loads >= 4;
  return std::string("extern \"C\" __global__ void __launch_bounds__(kBlockThreads") +
         (is_short && is_bounded ? ", 4) " : ") ");
}

// A thread's elements share the generator's round keys and the checks of scalar parameters.
int unroll_for_draws(const Kernel& kernel) {
  constexpr int kDrawsPerThread = 4;
  int draws = 0;
  for (const Instruction& step : kernel.code) {
    if (step.code == Code::draw) {
      draws += draw_loops(step.formula) ? kDrawsPerThread : 1;
    }
  }
  return kDrawsPerThread / std::clamp(draws, 1, kDrawsPerThread);
}

void write_program(std::ostream& out, const Kernel& kernel, const std::string& entry) {
  out << "}\n#undef EACH\n"
      << kernel.program->source << "\nnamespace cuarray::scalar {\n"
      << entry << "first_pass(const Body<Program>::Arguments in, const ";
  if (kernel.task == Task::reduce) {
    out << "Fold work) {\n  fold_elements<Folded<Program>, Body<Program>>(in, work);\n}\n"
        << entry << "second_pass(const Fold work) {\n  fold_states<Folded<Program>>(work);\n}\n}\n";
  } else {
    out << "Elements work) {\n  run_elements<Body<Program>>(in, work.count);\n}\n}\n";
  }
}

}  // namespace

const char* c_type(DType type) {
  switch (type) {
    case DType::logical:
    case DType::integer:
      return "int";
    case DType::float32:
      return "float";
    case DType::float64:
      return "double";
    case DType::cfloat:
      return "CFloat";
    case DType::complex:
      return "Complex";
    case DType::index:
      return "Index";
  }
  unexpected_type(type, "a generated kernel");
}

std::string expression(const Instruction& step, const std::function<std::string(Register)>& name) {
  const auto read = [&](Register index) { return index == kNoRegister ? "" : name(index); };
  const std::string a = read(step.a);
  const std::string b = step.takes_argument() ? "in.a" + std::to_string(step.b) : read(step.b);
  const std::string c = read(step.c);
  const std::string type = c_type(step.type);
  switch (step.code) {
    case Code::load:
      return b + "[" + a + "]";
    case Code::apply:
      // Two NaNs cannot meet there, which spares the instructions and registers of led_by().
      if (step.has_number) {
        return a + " " + info(step.op).name + " " + b;
      }
      return std::string("stored(apply<op_") + info(step.op).identifier + ">(" + a + ", " + b +
             "))";
    case Code::distribution:
      return std::string("formula_") + distribution_names().at(step.formula) + "(" + a + ", " + b +
             ", " + c + ", " + read(step.d) + ")";
    case Code::draw:
      return std::string("formula_") + draw_names().at(step.formula) + "(static_cast<Unsigned>(" +
             a + "), " + b + ", " + c + ", same_bits<unsigned long long>(" + read(step.d) +
             "), normals)";
    case Code::convert:
      return "convert<" + type + ">(" + a + ")";
    case Code::select:
      return step.type == DType::index ? a + " ? " + b + " : " + c
                                       : "select(" + a + ", " + b + ", " + c + ")";
    case Code::quotient:
      return "quotient(" + a + ", " + b + ")";
    case Code::multiply_add:
      return a + " * " + b + " + " + c;
    case Code::within:
      return "static_cast<Unsigned>(" + a + ") < static_cast<Unsigned>(" + b + ")";
    case Code::to_offset:
      return "to_offset<Index>(" + a + ", " + b + ")";
    case Code::to_position:
      return "static_cast<" + type + ">(" + a + " + 1)";
    case Code::position:
    case Code::argument:
      break;
  }
  throw Error(Fault::internal, "internal error: a position or an argument has no expression");
}

int unroll_for(const Kernel& kernel) {
  if (kernel.program != nullptr && kernel.task != Task::reduce) {
    return 1;
  }
  if (kernel.task == Task::store_tiles) {
    return grid::kTileSpan;
  }
  std::size_t loaded = 0;
  for (const Instruction& step : kernel.code) {
    loaded += step.code == Code::load ? element_bytes(step.type) : 0;
  }
  const auto long_steps = count_long_steps(kernel);
  if (long_steps > 4 || loaded > 96 || has_code(kernel, Code::distribution)) {
    return 1;
  }
  if (has_code(kernel, Code::draw)) {
    return unroll_for_draws(kernel);
  }
  // More elements keep more reads in flight, but take registers and so leave room for fewer
  // threads.
  if (kernel.task == Task::reduce) {
    return long_steps > 0 ? 2 : (loaded > 8 ? 4 : 8);
  }
  return loaded > 4 || long_steps > 0 ? 4 : 8;
}

std::string generate_source(const Kernel& kernel) {
  const bool reduces = kernel.task == Task::reduce;
  const std::string entry = entry_for(kernel);
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << (kernel.program != nullptr ? "#define CUARRAY_PROGRAM\n" : "")
      << "#include \"engine/indices.h\"\n#include \"engine/operations.h\"\n"
      << "#include \"engine/loops.cuh\"\n#include \"engine/overlap.cuh\"\n"
      << (kernel.program != nullptr ? "#include \"program/basics.h\"\n" : "")
      << (reduces ? "#include \"engine/reducers.h\"\n" : "")
      << (has_code(kernel, Code::distribution) ? "#include \"distributions/table.h\"\n" : "")
      << (has_code(kernel, Code::draw) ? "#include \"random/table.h\"\n" : "")
      << "#define EACH _Pragma(\"unroll\") for (int u = 0; u < kUnroll; ++u)\n"
      << "namespace cuarray::scalar {\nusing namespace grid;\n";
  write_body(out, kernel);
  if (kernel.program != nullptr) {
    write_program(out, kernel, entry);
    return out.str();
  }
  out << entry << "first_pass(const Body::Arguments in, const " << (reduces ? "Fold" : "Elements")
      << " work) {\n  await_earlier_work();\n  " << template_call(kernel) << "(in, work);\n}\n";
  if (reduces) {
    out << entry << "second_pass(const Fold work) {\n  await_earlier_work();\n  fold_states<"
        << info(kernel.reduction.reducer).identifier << ">(work);\n}\n";
  }
  out << "}\n";
  return out.str();
}

int argument_words(const Instruction& step) {
  const bool takes_two =
      step.code == Code::quotient || (step.code == Code::argument && step.type == DType::complex);
  return takes_two ? 2 : static_cast<int>(step.takes_argument());
}

std::vector<std::uint64_t> pack_arguments(const Kernel& kernel) {
  std::vector<std::uint64_t> words;
  words.reserve(2 * kernel.arguments.size() + 1);
  for (const Instruction& step : kernel.code) {
    if (step.takes_argument()) {
      const auto value = kernel.arguments[step.b].as<std::array<std::uint64_t, 2>>();
      words.insert(words.end(), value.begin(), value.begin() + argument_words(step));
    }
  }
  words.push_back(0);
  if (kernel.program != nullptr) {
    words.insert(words.end(), kernel.program->words.begin(), kernel.program->words.end());
  }
  return words;
}

}  // namespace cuarray::cuda
