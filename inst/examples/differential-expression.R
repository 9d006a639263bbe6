# Which genes differ between B-cell and T-cell leukaemia? The data are from Bioconductor's ALL
# package (Chiaretti and others, 2004).
library(cuarray)

data(ALL, package = "ALL", envir = environment())
expression <- as_gpu(Biobase::exprs(ALL))
is_t_cell <- startsWith(as.character(ALL$BT), "T")

# Quantile normalisation gives every sample the same distribution.
target <- rowMeans(apply(unname(expression), 2, sort))
ranks <- MatrixGenerics::colRanks(expression, ties.method = "average", preserveShape = TRUE)
expression[] <- (target[c(floor(ranks))] + target[c(ceiling(ranks))]) / 2

groups <- list(expression[, is_t_cell], expression[, !is_t_cell])
sizes <- vapply(groups, ncol, 0)
df <- sum(sizes) - 2
change <- rowMeans(groups[[1]]) - rowMeans(groups[[2]])
variance <- ((sizes[1] - 1) * MatrixGenerics::rowVars(groups[[1]]) +
               (sizes[2] - 1) * MatrixGenerics::rowVars(groups[[2]])) / df

# Each variance is shrunk towards a prior that is fitted to all of them (Smyth, 2004).
logs <- log(variance) - digamma(df / 2) + log(df / 2)
excess <- var(logs) - trigamma(df / 2)
prior_df <- 2 * uniroot(function(half) trigamma(half) - excess, c(1e-3, 1e6), tol = 1e-14)$root
prior <- exp(mean(logs) + digamma(prior_df / 2) - log(prior_df / 2))
shrunk <- (prior_df * prior + df * variance) / (prior_df + df)

moderated_t <- change / sqrt(shrunk * sum(1 / sizes))
fdr <- p.adjust(2 * pt(-abs(moderated_t), df + prior_df), "BH")

result <- as_host(list(t = moderated_t, fdr = fdr))
print(sum(result$fdr < 0.05))
print(head(as.data.frame(result)[order(result$fdr), ]))
