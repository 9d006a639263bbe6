# R calls no package while it reads a plain vector, so the functions that read saved data are masked
# to give today's class to arrays that were saved with the one class "gpuArray".

upgrade_saved <- function(value, frame) .Call(C_with_current_classes, value)

upgrade_loaded <- function(names, frame) {
  for (name in names) {
    assign(name, upgrade_saved(get(name, frame$envir)), envir = frame$envir)
  }
  invisible(names)
}
