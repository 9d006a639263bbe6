// What another package might do with cuarray.h. test-runtime-header.R checks the results.
#include <RcppEigen.h>
#include <cuarray.h>

#include <complex>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

using cuarray::Index;
using cuarray::Matrix;

int launch_add_offsets(const std::uint8_t* in, double* out, std::int64_t count, void* stream);

namespace {

template <class T>
Matrix<T> counting(Index rows, Index cols) {
  std::vector<T> host(rows * cols);
  for (std::size_t k = 0; k < host.size(); ++k) {
    host[k] = static_cast<T>(k);
  }
  return {rows, cols, host.data()};
}

// Gives a 5 x 5 buffer, its 3 x 4 view at offset 7, and copies of the view along the way.
template <class T>
SEXP exercise() {
  const Matrix<T> whole = counting<T>(5, 5);
  Matrix<T> view = whole.view(3, 4, 7);
  const Matrix<T> at_first = view.copy();
  view.zero();
  const Matrix<T> zeroed = view.copy();
  view.fill(static_cast<T>(3));
  view(1, 2) = whole(4, 4);
  view[0] = static_cast<T>(9);
  view[1] = view[0];
  const Matrix<T> through_host(view.cols(), view.rows(), view.to_vector().data());
  return Rcpp::List::create(Rcpp::wrap(whole), view, at_first, zeroed, through_host, view.to_r(),
                            Matrix<T>(2, 1));
}

template <class Work>
SEXP exported(Work work) {
  BEGIN_RCPP
  return work();
  END_RCPP
}

int unwound = 0;

struct CountsUnwinding {
  ~CountsUnwinding() { ++unwound; }
};

}  // namespace

extern "C" SEXP every_type() {
  return exported([] {
    return Rcpp::List::create(
        Rcpp::RObject(exercise<std::int8_t>()), Rcpp::RObject(exercise<std::uint8_t>()),
        Rcpp::RObject(exercise<std::int16_t>()), Rcpp::RObject(exercise<std::uint16_t>()),
        Rcpp::RObject(exercise<std::int32_t>()), Rcpp::RObject(exercise<std::uint32_t>()),
        Rcpp::RObject(exercise<std::int64_t>()), Rcpp::RObject(exercise<std::uint64_t>()),
        Rcpp::RObject(exercise<float>()), Rcpp::RObject(exercise<double>()),
        Rcpp::RObject(exercise<std::complex<float>>()),
        Rcpp::RObject(exercise<std::complex<double>>()));
  });
}

extern "C" SEXP largest_int64() {
  return exported([] {
    Matrix<std::int64_t> m(2, 1);
    m.fill(std::numeric_limits<std::int64_t>::max());
    m[1] = -m[0];
    return m;
  });
}

// Gives x %*% t(x) by Eigen, and Eigen's own row and column.
extern "C" SEXP through_eigen(SEXP x) {
  return exported([&] {
    const Eigen::MatrixXd host = Rcpp::as<Matrix<double>>(x).to_eigen();
    return Rcpp::List::create(Matrix<double>(host.lazyProduct(host.transpose())),
                              Matrix<double>(host.row(0)), Matrix<double>(host.col(1)));
  });
}

extern "C" SEXP set_element(SEXP x, SEXP row, SEXP col) {
  return exported([&] {
    const CountsUnwinding witness;
    auto m = Rcpp::as<Matrix<std::uint8_t>>(x);
    m(Rcpp::as<int>(row), Rcpp::as<int>(col)) = 200;
    return m;
  });
}

extern "C" SEXP times_unwound() { return Rf_ScalarInteger(unwound); }

// out[k] += weights[k] * k, by the client's own code on the pointers.
extern "C" SEXP add_offsets(SEXP weights, SEXP out) {
  return exported([&] {
    auto target = Rcpp::as<Matrix<double>>(out);
    const auto source = Rcpp::as<Matrix<std::uint8_t>>(weights);
    const Index count = target.size();
    double* to = target.data();
    const std::uint8_t* from = source.data();
    if (!cuarray::on_gpu()) {
      for (Index k = 0; k < count; ++k) {
        to[k] += from[k] * static_cast<double>(k);
      }
      return Rcpp::wrap("cpu");
    }
#ifdef CLIENT_HAS_KERNEL
    if (launch_add_offsets(from, to, count, cuarray::stream()) == 0) {
      cuarray::synchronize();
      return Rcpp::wrap("cuda");
    }
#endif
    return Rcpp::wrap("no kernel ran");
  });
}
