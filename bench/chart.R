# Draws the ratios that docs/benchmarks.md gives, as docs/ratios.png.
# Usage: Rscript bench/chart.R
lines <- readLines("docs/benchmarks.md")
cells <- strsplit(lines[startsWith(lines, "| ")], " *[|] *")
is_heading <- vapply(cells, `[[`, "", 2L) %in% c("workload", "job", "Command")
tables <- split(cells, cumsum(is_heading))
tables <- Filter(function(rows) "ratio" %in% rows[[1L]], tables)
ratios <- unlist(unname(lapply(tables, function(rows) {
  column <- match("ratio", rows[[1L]])
  rows <- rows[-(1:2)]
  ratio <- sub(" (missed)", "", vapply(rows, `[`, "", column), fixed = TRUE)
  setNames(as.double(ratio), vapply(rows, `[[`, "", 2L))
})))
# Those that have no peer are left out.
ratios <- sort(ratios[!is.na(ratios) & !grepl("^(blocks_|batch_lm|hclust)", names(ratios))])

png("docs/ratios.png", 1500, 620, res = 130)
par(mar = c(8, 4, 2, 0.5), las = 2, cex.axis = 0.75)
plot(
  ratios, type = "n", log = "y", xaxt = "n", xlab = "", ylab = "Times as fast", bty = "n",
  xlim = c(2.5, length(ratios) - 1.5), main = "Against the fastest of CuPy, PyTorch and JAX"
)
abline(h = c(2, 5, 10, 20, 50), col = "grey90")
segments(seq_along(ratios), 1, y1 = ratios, lwd = 9, lend = "butt", col = "steelblue")
abline(h = 1)
axis(1, seq_along(ratios), names(ratios), tick = FALSE, line = -0.8)
invisible(dev.off())
