# Muscle cells as they differentiate, from Bioconductor's HSMMSingleCell package (Trapnell and
# others, 2014). The matrix of genes by cells stays sparse.
library(cuarray)

data(HSMM_expr_matrix, HSMM_sample_sheet, package = "HSMMSingleCell", envir = environment())
counts <- as_gpu(Matrix::Matrix(HSMM_expr_matrix, sparse = TRUE))
is_early <- HSMM_sample_sheet$Hours == 0

normalised <- log1p(counts %*% Matrix::Diagonal(x = 1e4 / colSums(counts)))
variable <- order(MatrixGenerics::rowVars(normalised), decreasing = TRUE)[1:1000]
chosen <- normalised[variable, ]

pca <- gpu_svds(t(chosen), 10, center = TRUE, tol = 1e-12)
neighbours <- gpu_knn(sweep(pca$u, 2, pca$d, "*"), k = 6)$index[, -1]

# Wilcoxon's rank-sum test of each gene, in its normal form. The ranks' variance allows for ties.
ranks <- MatrixGenerics::rowRanks(chosen, ties.method = "average")
early <- sum(is_early)
excess <- rowSums(ranks[, is_early]) - early * (length(is_early) + 1) / 2
z <- excess / sqrt(early * mean(!is_early) * MatrixGenerics::rowVars(ranks))
fdr <- p.adjust(2 * pnorm(-abs(z)), "BH")

result <- as_host(list(genes = variable, d = pca$d, neighbours = neighbours, z = z, fdr = fdr))
print(mean(is_early[result$neighbours] == is_early))
print(rownames(counts)[head(result$genes[order(result$fdr)])])
