#include "cpu/fourier.h"

#include <algorithm>
#include <utility>

#include "core/memory/pool.h"
#include "core/runtime/runtime.h"
#include "math/complex_math.h"
#include "math/special.h"

namespace cuarray::cpu {
namespace {

using scalar::Complex;
using scalar::plain_product;

// A pass of radix p costs p products per element, so a larger prime factor takes the chirp.
constexpr Length kLargestRadix = 61;
// Less work than this is not worth a team of threads.
constexpr Length kSmallestShared = 1 << 15;

Complex* elements(const StoragePtr& storage) { return static_cast<Complex*>(storage->data()); }

Complex conjugate(Complex z) { return {z.re, -z.im}; }

// exp(-i pi numerator / denominator)
Complex root_of_unity(Length numerator, Length denominator) {
  const double angle = static_cast<double>(numerator) / static_cast<double>(denominator);
  return {scalar::cos_pi(angle), -scalar::sin_pi(angle)};
}

// The prime factors, or nothing if one is too large for a pass.
std::vector<Length> radices_of(Length length) {
  std::vector<Length> radices;
  for (Length radix = 2; radix <= kLargestRadix; ++radix) {
    for (; length % radix == 0; length /= radix) {
      radices.push_back(radix);
    }
  }
  return length == 1 ? radices : std::vector<Length>{};
}

// Stockham's self-sorting forward transform, for a length with small factors.
class StockhamPasses {
 public:
  explicit StockhamPasses(Length length)
      : length_(length), radices_(radices_of(length)), roots_(allocate(DType::complex, length)) {
    Complex* roots = elements(roots_);
    for (Length k = 0; k < length; ++k) {
      roots[k] = 2 * k <= length ? root_of_unity(2 * k, length) : conjugate(roots[length - k]);
    }
  }

  [[nodiscard]] Length length() const { return length_; }

  // Leaves the result in `data`, which may have traded places with `spare`.
  void run(Complex*& data, Complex*& spare, int threads) const {
    Length stride = 1;
    for (const Length radix : radices_) {
      const Length groups = length_ / radix / stride;
      const auto work = [&, from = data, to = spare](Length group, Length lane) {
        butterfly(from + group * stride + lane, to + group * stride * radix + lane, radix, stride,
                  group * stride, groups * stride);
      };
      each_pair(groups, stride, threads, work);
      std::swap(data, spare);
      stride *= radix;
    }
  }

 private:
  // Even a team of one costs more than a short pass.
  template <class Work>
  static void each_pair(Length groups, Length lanes, int threads, Work work) {
    if (threads > 1) {
#pragma omp parallel for collapse(2) num_threads(threads)
      for (Length group = 0; group < groups; ++group) {
        for (Length lane = 0; lane < lanes; ++lane) {
          work(group, lane);
        }
      }
      return;
    }
    for (Length group = 0; group < groups; ++group) {
      for (Length lane = 0; lane < lanes; ++lane) {
        work(group, lane);
      }
    }
  }

  // Transforms `radix` inputs that are `gap` apart, and turns output r by root r * twiddle.
  void butterfly(const Complex* from, Complex* to, Length radix, Length stride, Length twiddle,
                 Length gap) const {
    const Complex* roots = elements(roots_);
    const auto turned = [roots](Complex z, Length root) {
      return root == 0 ? z : plain_product(z, roots[root]);
    };
    if (radix == 2) {
      to[0] = from[0] + from[gap];
      to[stride] = turned(from[0] - from[gap], twiddle);
      return;
    }
    for (Length output = 0; output < radix; ++output) {
      Complex sum = from[0];
      Length root = 0;
      for (Length input = 1; input < radix; ++input) {
        root += output * gap;
        root -= root >= length_ ? length_ : 0;
        sum = sum + turned(from[input * gap], root);
      }
      to[output * stride] = turned(sum, output * twiddle);
    }
  }

  Length length_;
  std::vector<Length> radices_;
  StoragePtr roots_;
};

Length working_length(Length length) {
  if (!radices_of(length).empty()) {
    return length;
  }
  Length padded = 1;
  while (padded < 2 * length - 1) {
    padded *= 2;
  }
  return padded;
}

// The forward transform of any length. One with a large factor is Bluestein's: a convolution with
// a chirp, at a length that is a power of two.
class Plan {
 public:
  explicit Plan(Length length) : length_(length), passes_(working_length(length)) {
    if (room() != length) {
      prepare_chirp();
    }
  }

  // How many elements each of run()'s buffers must hold.
  [[nodiscard]] Length room() const { return passes_.length(); }

  const Complex* run(Complex* data, Complex* spare, int threads) const {
    if (!chirp_) {
      passes_.run(data, spare, threads);
      return data;
    }
    const Complex* chirp = elements(chirp_);
    std::transform(data, data + length_, chirp, data, plain_product);
    std::fill(data + length_, data + room(), Complex{});
    passes_.run(data, spare, threads);
    std::transform(data, data + room(), elements(spectrum_), data,
                   [](Complex a, Complex b) { return conjugate(plain_product(a, b)); });
    passes_.run(data, spare, threads);
    std::transform(data, data + length_, chirp, data,
                   [](Complex a, Complex b) { return plain_product(conjugate(a), b); });
    return data;
  }

 private:
  void prepare_chirp() {
    chirp_ = allocate(DType::complex, length_);
    spectrum_ = allocate(DType::complex, room());
    StoragePtr other = allocate(DType::complex, room());
    Complex* data = elements(spectrum_);
    Complex* spare = elements(other);
    std::fill_n(data, room(), Complex{});
    const Complex scale{1 / static_cast<double>(room()), 0};
    // k^2 is reduced as an integer, where no digits are lost.
    Length square = 0;
    for (Length k = 0; k < length_; ++k) {
      elements(chirp_)[k] = root_of_unity(square, length_);
      data[k] = data[(room() - k) % room()] = plain_product(conjugate(elements(chirp_)[k]), scale);
      square = (square + 2 * k + 1) % (2 * length_);
    }
    passes_.run(data, spare, 1);
    if (data != elements(spectrum_)) {
      spectrum_ = std::move(other);
    }
  }

  Length length_;
  StockhamPasses passes_;
  StoragePtr chirp_;
  StoragePtr spectrum_;
};

// Threads share the columns, or the passes of a lone column. Floats are transformed as doubles.
template <class Element>
void transform_as(const Transform& transform) {
  const Length length = transform.extents.front();
  const Plan plan(length);
  const int threads = length * transform.batch < kSmallestShared ? 1 : thread_count();
  const auto team = static_cast<int>(std::min<Length>(threads, transform.batch));
  const StoragePtr space = allocate(DType::complex, 2 * plan.room() * team);
  // The inverse is the forward transform between two conjugations.
  const auto oriented = [&](Complex z) { return transform.inverse ? Complex{z.re, 0 - z.im} : z; };
#pragma omp parallel for num_threads(team) if (team > 1)
  for (int member = 0; member < team; ++member) {
    Complex* data = elements(space) + 2 * plan.room() * member;
    const Length end = transform.batch * (member + 1) / team;
    for (Length column = transform.batch * member / team; column < end; ++column) {
      const Element* in = static_cast<const Element*>(transform.in) + column * length;
      std::transform(in, in + length, data, [&](Element z) { return oriented(scalar::widen(z)); });
      const Complex* result = plan.run(data, data + plan.room(), team == 1 ? threads : 1);
      std::transform(result, result + length,
                     static_cast<Element*>(transform.out) + column * length,
                     [&](Complex z) { return scalar::convert<Element>(oriented(z)); });
    }
  }
}

}  // namespace

void transform_columns(const Transform& transform) {
  switch (transform.type) {
    case DType::cfloat:
      transform_as<scalar::CFloat>(transform);
      return;
    case DType::complex:
      transform_as<Complex>(transform);
      return;
    case DType::logical:
    case DType::integer:
    case DType::float32:
    case DType::float64:
    case DType::index:
      break;
  }
  unexpected_type(transform.type, "a Fourier transform");
}

}  // namespace cuarray::cpu
