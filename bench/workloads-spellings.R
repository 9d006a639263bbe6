# Each program is its inputs, and then the spellings. The first is that of the benchmark.
share <- as.double(Sys.getenv("CUARRAY_BENCH_SHARE", "1"))
side <- function(extent) max(round(extent * sqrt(share)), 20)
normals <- function(rows, columns) matrix(gpu_rnorm(rows * columns), rows)
long <- function() list(x = gpu_rnorm(1e8 * share), y = round(gpu_runif(1e8 * share)))
square <- function(order) list(a = normals(side(order), side(order)), n = side(order))
tall <- function() {
  rows <- 1e6 * share
  list(x = normals(rows, 200), y = round(gpu_runif(rows)))
}
definite <- function(order) {
  list(s = crossprod(normals(2 * side(order), side(order))), n = side(order))
}

heat <- function(change) {
  bquote({
    u <- a
    i <- 2:(n - 1)
    for (step in 1:200) .(change)
    u
  })
}

network <- function(zero_diagonal, overlap) {
  bquote({
    a <- abs(cor(x))^6
    n <- nrow(a)
    .(zero_diagonal)
    k <- colSums(a)
    .(overlap)
  })
}

newton <- function(probabilities, information, score) {
  bquote({
    b <- numeric(ncol(x))
    for (step in 1:10) {
      p <- .(probabilities)
      w <- p * (1 - p)
      b <- b + drop(solve(.(information), .(score)))
    }
    b
  })
}

descent <- function(gradient, shrunk) {
  bquote({
    b <- gpu_array(0, ncol(x))
    for (step in 1:500) {
      z <- b - .(gradient)
      b <- .(shrunk)
    }
    b
  })
}

programs <- list(
  density = alist(
    long(),
    "one line" = exp(-0.5 * ((x - 0.3) / 1.7)^2) / 4.26,
    temporaries = {
      z <- (x - 0.3) / 1.7
      height <- exp(-z * z / 2)
      height / 4.26
    },
    "constants first" = 1 / 4.26 * exp(-(x - 0.3)^2 / (2 * 1.7^2)),
    dnorm = dnorm(x, 0.3, 1.7) * (1.7 * sqrt(2 * pi) / 4.26)
  ),
  loglik = alist(
    long(),
    log1p = sum(y * x - log1p(exp(x))),
    log = sum(x * y - log(1 + exp(x))),
    temporaries = {
      odds <- exp(x)
      terms <- y * x - log1p(odds)
      mean(terms) * length(terms)
    },
    ifelse = sum(ifelse(y == 1, x, 0) - log1p(exp(x)))
  ),
  small_step = alist(
    list(s = gpu_rnorm(1000)),
    "one line" = vapply(1:500, function(k) sum(s * 0.5 + 1), 0),
    temporaries = vapply(1:500, FUN.VALUE = 0, function(k) {
      half <- s / 2
      sum(1 + half)
    }),
    mean = vapply(1:500, function(k) 1000 * mean(0.5 * s + 1), 0),
    subscript = vapply(1:500, function(k) sum(s[1:1000] * 0.5 + 1), 0)
  ),
  sum = alist(
    long(),
    sum = sum(x), subscript = sum(x[seq_along(x)]), negative = x[1] + sum(x[-1]),
    na.rm = sum(x, na.rm = TRUE)
  ),
  row_sums = alist(
    square(1e4),
    rowSums = rowSums(a), apply = apply(a, 1, sum), product = a %*% rep(1, n),
    transpose = colSums(t(a))
  ),
  column_sums = alist(
    square(1e4),
    colSums = colSums(a), apply = apply(a, 2, sum), product = rep(1, n) %*% a,
    transpose = rowSums(t(a))
  ),
  product = alist(
    c(square(8192), b = list(normals(side(8192), side(8192)))),
    product = a %*% b, crossprod = crossprod(t(a), b), tcrossprod = tcrossprod(a, t(b)),
    subscripts = a[1:n, ] %*% b[, seq_len(n)]
  ),
  crossprod = alist(
    square(8192),
    crossprod = crossprod(a), transpose = t(a) %*% a, twice = crossprod(a, a),
    tcrossprod = tcrossprod(t(a))
  ),
  tall_crossprod = alist(
    tall(),
    crossprod = crossprod(x[, 1:199]), transpose = t(x[, 1:199]) %*% x[, 1:199],
    negative = crossprod(x[, -200]), tcrossprod = tcrossprod(t(x[, -200]))
  ),
  cor = alist(
    square(1e4),
    cor = cor(a), scale = crossprod(scale(a)) / (n - 1),
    sweep = cov2cor(crossprod(sweep(a, 2, colMeans(a)))),
    recycling = {
      centred <- t(a) - colMeans(a)
      tcrossprod(centred / sqrt(rowSums(centred^2)))
    }
  ),
  network = list(
    quote(list(x = normals(128, side(12625)))),
    diag = network(quote(diag(a) <- 0), quote((crossprod(a) + a) / (outer(k, k, pmin) + 1 - a))),
    "row and col" = network(
      quote(a[row(a) == col(a)] <- 0), quote((a %*% a + a) / (outer(k, k, pmin) + 1 - a))
    ),
    coordinates = network(
      quote(a[cbind(1:n, 1:n)] <- 0),
      quote((t(a) %*% a + a) / (pmin(matrix(k, n, n), matrix(k, n, n, byrow = TRUE)) + 1 - a))
    ),
    recycling = network(
      quote(a[seq(1, n * n, by = n + 1)] <- 0),
      quote((tcrossprod(a) + a) / (pmin(k, rep(k, each = n)) + 1 - a))
    )
  ),
  heat = lapply(
    alist(
      square(4096),
      ranges = {
        centre <- u[i, i]
        around <- u[3:n, i] + u[1:(n - 2), i] + u[i, 3:n] + u[i, 1:(n - 2)]
        u[i, i] <- centre + 0.1 * (around - 4 * centre)
      },
      computed = {
        centre <- u[i, i]
        around <- u[i + 1L, i] + u[i - 1L, i] + u[i, i + 1L] + u[i, i - 1L]
        u[i, i] <- centre + 0.1 * (around - 4 * centre)
      },
      negative = {
        ends <- -c(1, n)
        last <- -c(n - 1, n)
        around <- u[-(1:2), ends] + u[last, ends] + u[ends, -(1:2)] + u[ends, last]
        u[ends, ends] <- 0.6 * u[ends, ends] + 0.1 * around
      },
      "one line" = {
        u[i, i] <- u[i, i] +
          (u[i + 1, i] + u[i - 1, i] + u[i, i + 1] + u[i, i - 1] - 4 * u[i, i]) / 10
      }
    ),
    function(code) if (identical(code[[1L]], quote(square))) code else heat(code)
  ),
  sort = alist(
    long(),
    sort = sort(x), decreasing = rev(sort(x, decreasing = TRUE)), order = x[order(x)],
    na.last = sort(x, na.last = TRUE)
  ),
  cumsum = alist(
    long(),
    cumsum = cumsum(x), subscript = cumsum(x[seq_along(x)]), matrix = cumsum(matrix(x, 100)),
    apply = apply(matrix(x), 2, cumsum)
  ),
  median = alist(
    long(),
    median = median(x), quantile = quantile(x, 0.5), na.rm = median(x, na.rm = TRUE),
    mean = mean(x, trim = 0.5)
  ),
  fft = alist(
    list(z = gpu_rnorm(2^round(log2(2^24 * share))) + 0i),
    fft = fft(z), subscript = fft(z[seq_along(z)]), mvfft = mvfft(matrix(z)),
    matrix = fft(matrix(z))
  ),
  chol = alist(
    definite(8192),
    chol = chol(s), transpose = chol(t(s)), symmetrised = chol((s + t(s)) / 2),
    subscripts = chol(s[1:n, 1:n])
  ),
  solve = alist(
    c(square(8192), v = list(gpu_rnorm(side(8192)))),
    solve = solve(a, v), matrix = solve(a, matrix(v)), transpose = solve(t(t(a)), v),
    subscripts = solve(a[, 1:n], v[1:n])
  ),
  least_squares = alist(
    tall(),
    lm.fit = lm.fit(x, y)$coefficients, qr.solve = qr.solve(x, y), qr.coef = qr.coef(qr(x), y),
    lm.wfit = lm.wfit(x, y, gpu_array(1, nrow(x)))$coefficients
  ),
  logistic = list(
    quote(tall()),
    crossprod = newton(
      quote(drop(1 / (1 + exp(-(x %*% b))))), quote(crossprod(x, x * w)), quote(crossprod(x, y - p))
    ),
    transposes = newton(
      quote(plogis(x %*% b)[, 1]), quote(t(x) %*% (w * x)), quote(t(x) %*% (y - p))
    ),
    sweep = newton(
      quote(c(plogis(x %*% b))), quote(t(sweep(x, 1, w, "*")) %*% x), quote(colSums(x * (y - p)))
    ),
    roots = newton(
      quote(plogis(drop(b %*% t(x)))), quote(crossprod(x * sqrt(w))), quote(drop((y - p) %*% x))
    )
  ),
  descent = list(
    quote(list(x = normals(5000, 50), y = round(gpu_runif(5000)))),
    crossprod = descent(
      quote(drop(crossprod(x, plogis(x %*% b) - y)) / nrow(x)),
      quote(sign(z) * pmax(abs(z) - 0.005, 0))
    ),
    transpose = descent(
      quote((t(x) %*% (1 / (1 + exp(-(x %*% b))) - y))[, 1] / nrow(x)),
      quote(sign(z) * pmax(0, abs(z) - 0.005))
    ),
    colMeans = descent(
      quote(colMeans(x * c(plogis(x %*% b) - y))), quote(z - pmin(pmax(z, -0.005), 0.005))
    ),
    ifelse = descent(
      quote(drop(crossprod(x, plogis(x %*% b) - y)) / nrow(x)),
      quote(ifelse(abs(z) > 0.005, z - 0.005 * sign(z), 0))
    )
  )
)
