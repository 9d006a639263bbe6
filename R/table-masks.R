# How cuarray takes over a function that R does not dispatch.
#
# On the search path stands a copy of the function that a call would reach without cuarray, with a
# guard in front that sends device objects to the table's methods. All else runs that function's own
# code, under the same call, so values, errors and match.call() are as they would be. An S4 generic
# needs no copy: it is given methods.
#
# The namespace exports a small generic in its place, for cuarray itself and for its importers.

# Code that asks whether any of these arguments is an object, which costs next to nothing.
object_test <- function(operands, may_be_missing = TRUE) {
  tests <- lapply(lapply(operands, as.name), function(x) {
    if (may_be_missing) bquote(!missing(.(x)) && is.object(.(x))) else call("is.object", x)
  })
  if (!"..." %in% operands) call("(", Reduce(function(a, b) call("||", a, b), tests))
}

# Whether f only hands its arguments to compiled code. Beside that, even missing() is slow.
is_bare_wrapper <- function(f) {
  code <- if (is_call_to(body(f), ".Internal")) body(f)[[2L]] else body(f)
  is_call_to(body(f), c(".Internal", ".Call", "%*%")) && all(vapply(as.list(code), is.name, NA))
}

# A copy runs in its original's namespace.
internal_reference <- function(name) call(":::", quote(cuarray), as.name(name))

# Code that ends a call by dispatching it, if one of its operands is on the device.
guard_code <- function(row, f, is_own = FALSE) {
  arguments <- names(formals(f))
  operands <- intersect(row$operands, arguments)
  operands <- if (length(operands) > 0L) operands else arguments[[1L]]
  values <- lapply(operands, given_value)
  given <- as.call(c(quote(list), values))
  kind <- call(".Call", internal_reference("C_leading_kind"), given, row$kinds)
  test <- bquote(!is.null(.kind <- .(kind)))
  # The short path needs the arguments of R's own function. It can come first where that function
  # would evaluate them all in any case.
  quick <- if (is_own) quick_step(row, internal_reference)
  block <- function(...) as.call(c(as.name("{"), ...))
  dispatch <- dispatch_code(row, quote(.kind))
  code <- if (is_bare_wrapper(f)) {
    block(quick, call("if", test, dispatch))
  } else {
    call("if", test, block(quick, dispatch))
  }
  is_object <- object_test(operands, !is_bare_wrapper(f))
  if (is.null(is_object)) code else call("if", is_object, code)
}

# Without return(), R CMD check would take which.max for a method of which.
dispatch_code <- function(row, kind) call("return", call("UseMethod", row$name, kind))

# It takes max.col for a method of max in any case, and insists on `...`, which must stay empty.
with_required_dots <- function(f, row) {
  if (row$name != "max.col" || "..." %in% names(formals(f))) {
    return(f)
  }
  body <- call("{", quote((function() NULL)(...)), body(f))
  as.function(c(formals(f), formals(function(...) NULL), body), environment(f))
}

with_guard <- function(f, row) {
  is_own <- identical(f, home_function(row$name))
  f <- with_required_dots(f, row)
  if (is.primitive(f)) {
    operands <- lapply(row$operands, as.name)
    call <- as.call(c(as.name(row$name), operands))
    f <- as.function(c(formals(args(f)), call), asNamespace("base"))
  }
  if (is.null(row$after)) {
    register_methods(row, f)
    body(f) <- call("{", guard_code(row, f, is_own), body(f))
    .Call(C_note_guard, body(f)[[2L]])
  } else {
    body(f) <- bquote({
      .value <- .(body(f))
      .(internal_reference(row$after))(.value, environment())
    })
  }
  f
}

mask_for <- function(row, hidden) {
  if (is(hidden, "genericFunction")) {
    adopt_generic(row, hidden)
    hidden
  } else if (is.primitive(hidden) && getRversion() >= "4.3.0") {
    hidden
  } else {
    with_guard(hidden, row)
  }
}

# What lies behind cuarray changes as packages are detached, so a mask is an active binding.
attach_mask <- function(row, attached) {
  symbol <- as.name(row$name)
  behind <- mask <- NULL
  uses <- 0L
  look_again <- function() {
    hidden <- .Call(C_function_behind, symbol, attached)
    found <- hidden %or% home_function(row$name)
    if (!identical(found, behind)) {
      # Setting methods looks the name up again.
      behind <<- mask <<- found
      mask <<- mask_for(row, found)
      uses <<- 0L
      known[[3L]] <<- FALSE
    }
    # R's own compiler would pass over so short a function.
    if ((uses <<- uses + 1L) > uses_before_compiling) {
      mask <<- if (identical(mask, behind)) mask else compiler::cmpfun(mask)
      known[3:4] <<- list(hidden, mask)
    }
    mask
  }
  known <- list(symbol, attached, FALSE, NULL, look_again)
  look_again()
  rm(list = row$name, envir = attached)
  makeActiveBinding(symbol, function() .Call(C_current_mask, known), attached)
}

uses_before_compiling <- 32L

attached_masks <- function() if ("package:cuarray" %in% search()) as.environment("package:cuarray")

hidden_function <- function(name) {
  attached <- attached_masks()
  hidden <- if (!is.null(attached)) .Call(C_function_behind, as.name(name), attached)
  hidden %or% home_function(name)
}

# The function that takes these host values. For an S4 object that may be another package's generic.
host_function <- function(name, values) {
  if (!any(vapply(values, isS4, NA))) {
    return(home_function(name))
  }
  hidden <- hidden_function(name)
  if (isS4(hidden) || is.primitive(hidden)) hidden else getGeneric(name) %or% hidden
}

# The function that the namespace exports under a masked name.
exported_generic <- function(row) {
  original <- with_required_dots(home_function(row$name), row)
  arguments <- formals(args(original))
  own <- call("::", as.name(home_package(row$name)), as.name(row$name))
  passed_on <- as.call(c(own, lapply(names(arguments), as.name)))
  if (!is.null(row$after)) {
    return(as.function(c(arguments, call(row$after, passed_on, quote(environment()))), topenv()))
  }
  shortcut <- if (is.null(row$plain) && takes_values_only(original)) {
    bquote(if (!.(object_test(row$operands, !is_bare_wrapper(original)))) return(.(passed_on)))
  }
  if ("..." %in% names(formals(row$methods$sparse %or% identity)) && !"..." %in% names(arguments)) {
    arguments <- c(arguments, formals(function(...) NULL))
  }
  values <- lapply(row$operands, given_value)
  steps <- bquote(splice = TRUE, {
    .kind <- .Call(C_leading_kind, list(..(values)), .(row$kinds))
    if (is.null(.kind)) .kind <- .Call(C_host_kind, list(..(values))) else .(quick_step(row))
  })
  body <- as.call(c(as.name("{"), shortcut, as.list(steps)[-1L], dispatch_code(row, quote(.kind))))
  as.function(c(arguments, body), topenv())
}

# Whether a function cannot tell that its arguments were passed on, which is quicker than dispatch.
takes_values_only <- function(f) {
  observers <- c(
    "missing", "match.arg", "match.call", "match.fun", "nargs", "substitute", "parent.frame"
  )
  !is.primitive(f) && !"..." %in% names(formals(f)) && !any(vapply(formals(f), is.call, NA)) &&
    !any(observers %in% all.names(body(f)))
}

plain_methods <- function(row) {
  if (row$is_mask) {
    list(
      plain_data = row$plain %or% home_function(row$name),
      foreign_data = function(...) host_function(.Generic, list(...))(...)
    )
  }
}

# Which of these names is that of f, be it R's function, our mask, or a generic made from it.
function_name <- function(f, names) {
  if (isS4(f) && is(f, "genericFunction")) {
    return(if (f@generic %in% names) as.vector(f@generic))
  }
  if (is.function(f) && identical(topenv(environment(f) %or% baseenv()), globalenv())) {
    return(NULL)
  }
  for (name in names) {
    is_it <- identical(f, home_function(name)) || identical(f, topenv()[[name]]) ||
      identical(f, attached_masks()[[name]])
    if (is_it) {
      return(name)
    }
  }
}
