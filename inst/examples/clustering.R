# Clusters among 1,000 earthquakes near Fiji.
library(cuarray)

places <- scale(as_gpu(quakes[c("lat", "long", "depth")]))
set.seed(1)
clusters <- kmeans(places, centers = 4, iter.max = 100, nstart = 5, algorithm = "Lloyd")

result <- list(
  sizes = sort(clusters$size), explained = clusters$betweenss / clusters$totss,
  magnitudes = rowsum(as_gpu(quakes$mag), clusters$cluster) / clusters$size,
  between_centres = dist(clusters$centers), between_quakes = dist(places)
)
print(as_host(result[1:4]))

tree <- hclust(result$between_quakes, "ward.D2")
print(table(cutree(tree, 4), as_host(clusters$cluster)))
