# R's operators in a kernel, with the shortcuts that keep its loops as quick as C's.

binary_builtin <- function(name) function(.at, e1, e2) operation_value(.at, name, list(e1, e2))

# Where contraction is allowed, a product of doubles keeps its `factors` for a sum to use.
product_builtin <- function(name) {
  function(.at, e1, e2) {
    operands <- lapply(list(e1, e2), number_value, at = .at)
    value <- operation_value(.at, name, operands)
    if (!.at$job$fast || length(value$types) > 1L || (name == "^" && !isTRUE(e2$constant == 2))) {
      return(value)
    }
    codes <- vapply(operands[c(1L, 1L + (name == "*"))], `[[`, "", "code")
    codes <- paste0("as_", value$types, "(", codes, ")")
    if (value$types == "complex") {
      computed_value(.at, "complex", "contracted_product(", toString(codes), ")")
    } else {
      c(value, if (value$types == "double") list(factors = codes))
    }
  }
}

sum_value <- function(at, name, x, y) {
  if (name == "+" && isTRUE(x$can_grow) && identical(y$constant, 1L)) {
    return(computed_value(at, "integer", x$code, " + 1"))
  }
  operands <- lapply(list(x, y), number_value, at = at)
  value <- operation_value(at, name, operands)
  k <- Position(function(operand) !is.null(operand$factors), operands)
  if (is.na(k) || !identical(value$types, "double")) {
    return(value)
  }
  signs <- c("+", name)
  computed_value(
    at, "double", "contracted(", signs[[k]], toString(operands[[k]]$factors), ", ", signs[[3L - k]],
    "as_double(", operands[[3L - k]]$code, "))"
  )
}

sign_builtin <- function(name) {
  function(.at, e1, e2) {
    if (!missing(e2)) {
      return(sum_value(.at, name, e1, e2))
    }
    if (!is.null(e1$constant)) {
      return(literal_value(get(name, baseenv())(e1$constant)))
    }
    negated <- operation_value(.at, "negate", list(e1), `-`)
    if (name == "-") negated else operation_value(.at, "negate", list(negated), `-`)
  }
}

# The C++ test that a logical value is TRUE. A comparison has one of its own, which the compiler
# can make much more of than of a three-valued result.
truth_code <- function(value) value$truth %or% paste0(value$code, ".value == 1")

logic_value <- function(at, name, x, y) {
  operands <- lapply(list(x, y), converted_value, at = at, type = "logical")
  value <- operation_value(at, name, operands)
  tests <- vapply(operands, truth_code, "")
  value$truth <- paste0("(", tests[[1L]], " ", name, name, " ", tests[[2L]], ")")
  value$bounded <- if (name == "&") unlist(lapply(operands, `[[`, "bounded"))
  value
}

comparison_builtin <- function(name) {
  function(.at, e1, e2) {
    texts <- c(text_of(.at, e1), text_of(.at, e2))
    if (length(texts) == 2L) {
      return(literal_value(get(name, baseenv())(texts[[1L]], texts[[2L]])))
    }
    operands <- lapply(list(e1, e2), number_value, at = .at)
    bound <- operands[[2L]]$constant
    if (
      identical(e1$types, "integer") &&
        is.double(bound) &&
        isTRUE(abs(bound) < 2^31 && bound %% 1 == 0)
    ) {
      operands[[2L]] <- literal_value(as.integer(bound))
    }
    types <- unlist(lapply(operands, `[[`, "types"))
    if ("complex" %in% types) {
      return(operation_value(.at, name, operands))
    }
    # Mod(z) is seldom needed in full to compare it with a bound.
    if (!is.null(e1$modulus_of)) {
      bound <- real_value(.at, operands[[2L]])$code
      operands[[1L]] <- computed_value(
        .at, "double", "modulus_against(", e1$modulus_of, ", ", bound, ")"
      )
    }
    value <- operation_value(.at, name, operands)
    common <- promoted_type(c("integer", types))
    codes <- paste0("as_", common, "(", vapply(operands, `[[`, "", "code"), ")")
    present <- if (common == "integer" || name == "!=") paste0("!is_missing(", codes, ") && ")
    value$truth <- paste(c("(", present, codes[[1L]], name, codes[[2L]], ")"), collapse = " ")
    value$bounded <- if (name == "<" && all(types == "integer")) e1$variable
    value
  }
}
