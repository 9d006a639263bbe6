# R calls no package while it reads a plain vector, so the functions that read saved data are masked
# to give today's class to arrays that were saved with the one class "gpuArray".

read_saved <- function(...) .Call(C_with_current_classes, hidden_function(.Generic)(...))

load_saved <- function(file, envir = parent.frame(), ...) {
  names <- hidden_function("load")(file, envir, ...)
  for (name in names) {
    assign(name, .Call(C_with_current_classes, get(name, envir, inherits = FALSE)), envir = envir)
  }
  invisible(names)
}
