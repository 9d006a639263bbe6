# Writes the table of times and ratios. It fails if a result was wrong.
# Usage: Rscript bench/report.R TARGETS.tsv R.tsv [PEERS.tsv]
here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "least-work.R"))
tables <- lapply(commandArgs(trailingOnly = TRUE), read.delim)
rows <- Reduce(
  function(a, b) merge(a, b, by = "workload", all.x = TRUE, sort = FALSE),
  tables[c(2L, 1L, seq_along(tables)[-(1:2)])]
)
peers <- intersect(c("cupy", "torch", "jax"), names(rows))

number <- function(x) ifelse(is.na(x), "", trimws(formatC(signif(x, 3), digits = 3, format = "fg")))
columns <- c(list(workload = rows$workload), lapply(rows[c("cuarray", peers, "base_r")], number))
if (length(peers) > 0L) {
  # The peers have no batch_lm() or hclust(), so those are compared with R on the host.
  fastest <- do.call(pmin, c(rows[peers], na.rm = TRUE))
  ratio <- ifelse(grepl("^(batch_lm|hclust)", rows$workload), rows$base_r, fastest) / rows$cuarray
  # Nor do they stream blocks, which are compared with the rate of uploading.
  streamed <- startsWith(rows$workload, "blocks_")
  ratio[streamed] <- 4 * rows$cuarray[match("up_1GiB", rows$workload)] / rows$cuarray[streamed]
  columns$ratio <- paste0(
    sprintf("%.2f", ratio),
    ifelse(!is.na(ratio + rows$target_ratio) & ratio < rows$target_ratio, " (missed)", "")
  )
  columns$target <- number(rows$target_ratio)
  columns$share <- share_of_limit(rows$workload, rows$cuarray)
}
columns$first_call <- number(rows$first_ms)
if (length(peers) > 0L) {
  columns[["JAX's first call"]] <- number(rows$jax_first_ms)
}
columns$error <- ifelse(is.na(rows$error), "", sprintf("%.0e", rows$error))

lines <- c(
  paste(sub("base_r", "base R", sub("_call", " call", names(columns))), collapse = " | "),
  paste(c("---", rep("--:", length(columns) - 1L)), collapse = " | "),
  do.call(paste, c(columns, sep = " | "))
)
writeLines(paste("|", lines, "|"))
stopifnot("a result differs from its reference" = all(rows$error < 1e-10, na.rm = TRUE))
