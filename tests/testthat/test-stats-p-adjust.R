test_that("adjusted p-values are R's, by every method", {
  set.seed(1)
  data <- list(
    p = c(runif(200)^4, 0, 1, 0.02, 0.02, 0.02), gaps = c(a = 0.01, b = NA, c = 0.04, d = NaN),
    grid = matrix(runif(6) / 9, 2), one = 0.3, none = NA_real_, whole = c(1L, 0L, 1L)
  )
  for (method in p.adjust.methods) {
    for (name in names(data)) {
      expect_like_base(call("p.adjust", as.name(name), method), data, tolerance = 1e-14)
    }
    expect_like_base(bquote(p.adjust(p, .(method), 300)), data, tolerance = 1e-14)
    expect_like_base(bquote(p.adjust(one, .(method), 2)), data, tolerance = 1e-14)
  }
  expect_like_base(
    expression(p.adjust(p), p.adjust(p, "bonf"), p.adjust(p, "x"), p.adjust(p, n = 3)), data
  )
  expect_same_in_scope(quote(p.adjust(w, "BH")), scope_data(), stays = TRUE)
})
