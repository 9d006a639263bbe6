library(testthat)
library(cuarray)

test_check("cuarray")
