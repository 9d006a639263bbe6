# Pairwise correlations of air-quality measurements with missing values, and their p-values.
library(cuarray)

air <- as_gpu(airquality[1:4])
pearson <- cor(air, use = "pairwise.complete.obs")
spearman <- cor(air, use = "pairwise.complete.obs", method = "spearman")

freedom <- crossprod(!is.na(air)) - 2
statistic <- pearson * sqrt(freedom / (1 - pearson^2))
p_values <- 2 * pt(-abs(statistic), freedom)

result <- list(pearson = pearson, spearman = spearman, p_values = p_values[lower.tri(p_values)])
print(as_host(result))
