# What with_gpu() offers to the device: every function of the table that has a method for arrays,
# with these exceptions and additions.
#   size          A function of the arguments, for the elements that the call reads or makes. By
#                 default that is the longest argument.
#   grows         Its result can be far larger than its arguments.
#   method        Instead of the table's. With `takes_frame` it is also given R's own `.frame`.
#   values        A function of that frame for the arguments, if they are not all to be forced.
#   is_map        If it fails, R's own code is still followed.
#   takes_dist    Its operand has the class "dist".
#   is_draw       It is offered only within gpu_replicate().
#   on_tape       It is offered only while a function is being recorded.
#   takes_frames  R's function starts with as.matrix(), so a numeric data frame will do.

# R's own code for these is followed. It calls the user's functions, or is made of other rows.
followed_functions <- c(
  "sweep", "outer", "%o%", "kronecker", "%x%", "head", "tail", "subset", "drop", "xtfrm",
  "na.omit", "na.exclude", "mahalanobis", "diff", "qr.solve", "[[", "[[<-", "as.dist"
)

largest_operand <- function(...) {
  elements <- function(x) {
    # Factors with a class of their own follow its methods, on the host.
    x <- if (is_qr(x) && (is_array(x$qr) || !is.object(x$qr))) x$qr else x
    if (is_array(x)) Inf else if (is.atomic(x)) length(x) else 0
  }
  max(vapply(list(...), elements, 0))
}

# A constant is as cheap to make on the host, until the device is in use anyway.
filled_size <- function(data, count) {
  if (length(data) > 1L || isTRUE(state$used_device)) max(largest_operand(data), count) else 0
}

product_size <- function(x_kept, y_kept) {
  function(x, y = NULL, ...) {
    y <- y %or% x
    # A vector gives an outer product in tcrossprod(), or where the other side sums over one term.
    extent <- function(v, kept, other, summed) {
      is_outer <- y_kept == 1L || (is.matrix(other) && dim(other)[[summed]] == 1L)
      if (is.matrix(v)) dim(v)[[kept]] else if (is_outer) length(v) else 1
    }
    rows <- extent(x, x_kept, y, 3L - y_kept)
    max(largest_operand(x, y), as.double(rows) * extent(y, y_kept, x, 3L - x_kept))
  }
}

scope_additions <- function() {
  grows <- function(size, ...) list(size = size, grows = TRUE, ...)
  # The evaluator has judged these, whose empty subscripts a function could not take.
  subscripts <- list(size = function(...) Inf, has_subscripts = TRUE)
  repeats <- grows(function(x, times = 1, length.out = NA, each = 1, ...) {
    all <- if (length(times) == 1L) times * length(x) * each else sum(as.double(times))
    filled_size(x, if (is.na(length.out)) all else length.out)
  })
  associations <- grows(takes_frames = TRUE, function(x, y = NULL, ...) {
    max(largest_operand(x, y), as.double(NCOL(x)) * NCOL(y %or% x))
  })
  conversion <- function(type) {
    list(method = function(x) cast(require_real(x), type, NULL), size = function(x) {
      if (typeof(x) != type && .Call(C_is_scoped, x)) length(x) else 0
    })
  }
  # Whether a transform makes NA, NaN or an infinity of such a value follows from R's own steps.
  finite <- function(transform) {
    list(method = function(...) {
      result <- transform(...)
      require_finite(result, .Generic)
      result
    })
  }
  # On the tape these must not tell an array from plain data.
  observer <- function(method, operands) {
    list(method = method, operands = operands, on_tape = TRUE, size = function(...) {
      if (holds_arrays(list(...))) Inf else 0
    })
  }
  mapping <- grows(
    operands = "X", arguments = "X", is_map = TRUE, values = mapped_values, method = scope_sapply,
    size = function(...) Inf
  )
  binding <- list(takes_frame = TRUE, operands = "...", method = scope_bind, size = function(...) {
    if (any(vapply(list(...), is.object, NA))) 0 else largest_operand(...)
  })
  c(
    list(
      "[" = subscripts, "[<-" = subscripts, rep = repeats, rep.int = repeats,
      rep_len = grows(function(x, length.out) filled_size(x, length.out)),
      matrix = grows(function(data = NA, nrow = 1, ncol = 1, ...) {
        filled_size(data, as.double(nrow) * ncol)
      }),
      array = grows(function(data = NA, dim = 1, ...) filled_size(data, prod(dim))),
      diag = grows(method = scope_diag, function(x = 1, nrow = length(x), ncol = nrow, ...) {
        if (is.matrix(x)) {
          .Call(C_is_scoped, x) * length(x)
        } else {
          filled_size(x, if (length(x) == 1L && nargs() == 1L) x^2 else as.double(nrow) * ncol)
        }
      }),
      "%*%" = grows(product_size(1L, 2L)), crossprod = grows(product_size(2L, 2L)),
      tcrossprod = grows(product_size(1L, 1L)), cor = associations, cov = associations,
      var = associations, cbind = binding, rbind = binding,
      dist = grows(takes_frames = TRUE, takes_frame = TRUE, method = scope_dist, function(x, ...) {
        NROW(x)^2 / 2
      }),
      apply = list(takes_frames = TRUE, is_map = TRUE, size = function(X, MARGIN, FUN, ...) {
        has_many <- function() prod(dim(X)[MARGIN]) >= state$min_size / 20
        pays <- is.function(FUN) && (!is.null(slice_function_name(FUN)) || has_many())
        pays * largest_operand(X)
      }),
      hclust = list(takes_frame = TRUE, takes_dist = TRUE, method = scope_hclust),
      tapply = list(size = function(X, INDEX, FUN = NULL, ..., default, simplify) {
        length(grouped_summary_name(FUN, ...)) * largest_operand(X)
      }),
      ave = list(size = function(x, ..., FUN = mean) {
        length(grouped_summary_name(FUN)) * largest_operand(x)
      }),
      sapply = mapping, vapply = mapping,
      sort = list(size = function(x, ..., partial = NULL) is.null(partial) * largest_operand(x)),
      kmeans = list(takes_frames = TRUE, size = function(x, ..., algorithm = "") {
        (algorithm[[1L]] %in% c("Lloyd", "Forgy")) * largest_operand(x)
      }),
      ifelse = list(values = ifelse_values, method = function(test, yes, no) {
        if (all_operands(list(yes, no)) && min(length(yes), length(no)) > 0L) {
          where(test, yes, no)
        } else {
          stop_cuarray("argument", "the branches are not numbers")
        }
      }),
      is.vector = list(method = array_is_vector, size = function(x, ...) {
        if (is_array(x)) Inf else 0
      }),
      fft = finite(array_fft), mvfft = finite(array_mvfft), convolve = finite(array_convolve),
      as.double = conversion("double"), as.integer = conversion("integer"),
      unlist = list(method = scope_unlist, on_tape = TRUE, size = function(x, ...) {
        if (is.list(x) && any(vapply(leaves_of(x), is_recorded, NA))) Inf else 0
      }),
      identical = observer(function(x, y, ...) identical(as_host(x), as_host(y), ...), c("x", "y")),
      inherits = observer(operands = "x", function(x, ...) {
        inherits(if (is_operand(x)) unclass(x) else x, ...)
      }),
      La.svd = list(takes_frames = TRUE, method = scope_la_svd)
    ),
    sapply(
      c(names(margin_reducers), "svd", "eigen", "qr", "scale", "prcomp"),
      function(name) list(takes_frames = TRUE),
      simplify = FALSE
    ),
    lapply(draw_methods()[!startsWith(names(draw_methods()), "gpu_")], function(method) {
      list(method = method, size = function(...) Inf, is_draw = TRUE)
    }),
    lapply(stats_routines(), function(method) list(method = method))
  )
}

# As in R, a branch is evaluated only if some element takes it.
ifelse_values <- function(frame) {
  takes <- function(test) {
    test <- cast(test, "logical")
    c(any(test, na.rm = TRUE), !all(test, na.rm = TRUE))
  }
  row <- utils::modifyList(state$scope_rows$ifelse, list(method = takes))
  taken <- if (is_operand(frame$test)) operate_on_device(row, list(frame$test))[[1L]]
  if (length(taken) == 2L) {
    list(frame$test, if (taken[[1L]]) frame$yes else NA, if (taken[[2L]]) frame$no else NA)
  }
}

require_real <- function(x) if (is.complex(x)) stop_cuarray("argument", "'x' is complex") else x

# `x` may have been left out.
scope_diag <- function(x = reshaped(1), ...) array_diag(x, ...)

scope_bind <- function(..., deparse.level = 1, .frame) {
  bind(.Generic, list(...), as.list(substitute(list(...), .frame))[-1L], deparse.level)
}

scope_dist <- function(..., .frame) {
  `attr<-`(array_dist(...), "call", do.call(match.call, list(), envir = .frame))
}

scope_la_svd <- function(...) {
  parts <- array_svd(...)
  c(parts[names(parts) != "v"], if (!is.null(parts$v)) list(vt = conjugate(t(parts$v))))
}

# The closures whose bodies stand for a function. For a generic those are R's own methods for plain
# data, so that a user's method still comes first.
intercepted_functions <- function(name) {
  package <- function_table[[name]]$intercepts
  if (!is.null(package) && !isNamespaceLoaded(package)) {
    return(list())
  }
  f <- if (is.null(package)) home_function(name) else asNamespace(package)[[name]]
  if (typeof(f) != "closure" || !"UseMethod" %in% all.names(body(f))) {
    return(`names<-`(list(f), name))
  }
  names <- paste(name, c("matrix", "array", "default"), sep = ".")
  Filter(is.function, mget(names, environment(f), ifnotfound = list(NULL)))
}

# `f` is the function that is intercepted, and `key` its name.
scope_row <- function(name, key, f, additions) {
  row <- function_table[[name]]
  arguments <- if (typeof(f) == "closure") setdiff(names(formals(f)), row$promises)
  defaults <- list(
    generic = name, method = row$methods$array, size = largest_operand, arguments = arguments,
    operands = intersect(row$operands %or% arguments[1L], arguments),
    is_primitive = is.primitive(f), is_fit = name %in% c("lm.fit", "lm.wfit", "glm.fit"),
    takes_frame = FALSE, has_subscripts = FALSE
  )
  row <- utils::modifyList(defaults, as.list(additions))
  # Called by its own name, such a method treats a matrix as a vector.
  if (key %in% paste0(c("unique", "duplicated", "anyDuplicated"), ".default")) {
    method <- row$method
    row$method <- function(x, ...) method(if (is_operand(x)) reshaped(x) else x, ...)
  }
  row
}

register_interceptions <- function() {
  additions <- scope_additions()
  has_method <- function(row) !is.null(row$methods$array) && !isTRUE(row$on_host)
  names <- union(names(Filter(has_method, as.list(function_table))), names(additions))
  state$scope_rows <- new.env(parent = emptyenv())
  entries <- list()
  for (name in setdiff(names, followed_functions)) {
    functions <- intercepted_functions(name)
    for (key in names(functions)) {
      row <- state$scope_rows[[key]] <- scope_row(name, key, functions[[key]], additions[[name]])
      # Numbered as Interception::Trigger in src/r/scope.h.
      flags <- row[c("grows", "has_subscripts", "is_fit", "is_draw", "on_tape")]
      trigger <- max(0L, which(vapply(flags, isTRUE, NA)))
      symbols <- lapply(list(row$operands, setdiff(row$arguments, row$operands)), lapply, as.name)
      entry <- c(list(functions[[key]], as.name(key), trigger), symbols)
      entries <- c(entries, if (!is.null(functions[[key]])) list(entry))
    }
  }
  evaluators <- list(eval, evalq, eval.parent, local, do.call, callNextMethod)
  .Call(C_set_interceptions, entries, evaluators)
  state$interceptions <- list(entries, evaluators)
}
