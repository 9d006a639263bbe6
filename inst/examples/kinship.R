# A kinship matrix from allele counts (VanRaden, 2008), and a genomic prediction that uses it.
library(cuarray)

kinship <- function(counts) {
  frequency <- colMeans(counts) / 2
  centred <- sweep(counts, 2, 2 * frequency)
  tcrossprod(centred) / (2 * sum(frequency * (1 - frequency)))
}

# R ships no genotypes, so the ratings of 43 judges, cut into thirds, stand in for them.
ratings <- as_gpu(USJudgeRatings)
thirds <- quantile(ratings, c(1, 2) / 3, names = FALSE)
counts <- (ratings[, -12] > thirds[1]) + (ratings[, -12] > thirds[2])
trait <- ratings[, 12]

related <- kinship(counts)
shrunk <- related
diag(shrunk) <- diag(shrunk) + 0.5
predicted <- mean(trait) + drop(related %*% solve(shrunk, trait - mean(trait)))

result <- list(
  accuracy = cor(predicted, trait), closest = max(related[upper.tri(related)]),
  structure = eigen(related, symmetric = TRUE, only.values = TRUE)$values[1:3]
)
print(as_host(result))
