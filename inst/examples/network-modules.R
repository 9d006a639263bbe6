# Modules of co-expressed genes (Zhang and Horvath, 2005), in the leukaemia samples of
# Bioconductor's ALL package (Chiaretti and others, 2004). A GPU can take all 12,625 genes.
library(cuarray)

data(ALL, package = "ALL", envir = environment())
expression <- as_gpu(Biobase::exprs(ALL))
variable <- order(MatrixGenerics::rowVars(expression), decreasing = TRUE)[1:2000]

adjacency <- abs(cor(t(expression[variable, ])))^6
diag(adjacency) <- 0
degree <- rowSums(adjacency)
tom <- (adjacency %*% adjacency + adjacency) / (outer(degree, degree, pmin) + 1 - adjacency)

tree <- hclust(as.dist(1 - tom), "average")
modules <- cutree(tree, h = 0.97)

result <- list(heights = tree$height, modules = modules)
print(head(sort(tabulate(modules), decreasing = TRUE), 10))
