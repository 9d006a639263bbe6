# Checks the installed package against the running R, with no need of testthat.
# Usage: Rscript tools/check-build.R
library(cuarray)

calls <- tools:::check_so_symbols(system.file("libs", "cuarray.so", package = "cuarray"))
if (length(attr(calls, "nonAPI")) > 0L) {
  stop("these are not part of R's API: ", toString(attr(calls, "nonAPI")))
}

grDevices::pdf(NULL)
for (page in tools::Rd_db("cuarray")) {
  script <- tempfile(fileext = ".R")
  tools::Rd2ex(page, script, commentDonttest = TRUE)
  if (file.exists(script)) {
    utils::capture.output(source(script, local = new.env(), print.eval = TRUE))
  }
}
cat("No call is outside R's API, and the examples run.\n")
