# The protocol, in base R: Rscript serve.R FILE FUNCTION
#
# The function gets a matrix with observations in rows, and the keywords that its formals name. It
# returns a named list of quantities. All of this is local, so that FILE cannot redefine any of it.
local(envir = new.env(parent = baseenv()), {
  KEYWORDS <- c(
    "n_components", "variance_fraction", "ddof", "scale", "scale_ddof", "whiten", "new_rows",
    "labels", "kernel", "gamma", "degree", "coef0", "regularization"
  )

  from_json <- function(line) {
    pattern <- '"(?:[^"\\\\]++|\\\\.)*+"|[][{}]|[^][{}:,\\s]+'
    tokens <- regmatches(line, gregexpr(pattern, line, perl = TRUE))[[1]]
    at <- 0
    value <- function() {
      token <- tokens[at <<- at + 1]
      if (startsWith(token, '"')) return(str2lang(token)) # R's escapes include JSON's.
      if (token %in% c("true", "false")) return(token == "true")
      if (!token %in% c("[", "{")) return(as.numeric(token))
      items <- list()
      while (!tokens[at + 1] %in% c("]", "}")) {
        key <- if (token == "{") value() else length(items) + 1
        items[[key]] <- value()
      }
      at <<- at + 1
      if (token == "[") unlist(items) else items
    }
    value()
  }

  # A named list is an object, any other list an array.
  to_json <- function(value) {
    if (is.character(value)) {
      text <- gsub("[[:cntrl:]]+", " ", iconv(paste(value, collapse = " "), "", "UTF-8", "?"))
      return(paste0('"', gsub('(["\\\\])', "\\\\\\1", text), '"'))
    }
    if (!is.list(value)) return(sprintf("%.15g", value))
    items <- vapply(value, to_json, "")
    if (is.null(names(value))) return(paste0("[", paste(items, collapse = ","), "]"))
    paste0("{", paste(sprintf('"%s":%s', names(value), items), collapse = ","), "}")
  }

  # The first newline ends whatever the function left on the line.
  send <- function(fields) {
    writeLines(c("", to_json(c(list(protocol = 1), fields))), useBytes = TRUE)
    flush(stdout())
  }

  # R has only doubles and 32-bit integers: float32 widens to the one, small integers to the other.
  # loops/r.yaml asks for no other dtype, and for column-major order.
  read_array <- function(folder, array) {
    size <- as.integer(sub("^[a-z]+", "", array$dtype)) / 8
    real <- startsWith(array$dtype, "float")
    signed <- !startsWith(array$dtype, "u")
    values <- readBin(
      file.path(folder, array$file), if (real) "double" else "integer",
      n = prod(array$shape), size = size, signed = signed, endian = "little"
    )
    dim(values) <- array$shape
    values
  }

  write_array <- function(folder, name, value) {
    if (is.data.frame(value)) value <- as.matrix(value)
    if (!is.numeric(value)) stop(name, " is ", class(value)[1], ", not numeric")
    shape <- if (name == "n_components") NULL else if (is.array(value)) dim(value) else length(value)
    file <- paste0(name, ".bin")
    writeBin(as.double(value), file.path(folder, file), endian = "little")
    list(file = file, dtype = "float64", shape = as.list(shape), order = "F")
  }

  answer <- function(f, request) {
    given <- c(request$options, list(quantities = request$quantities))
    if (!is.null(request$new_rows)) given$new_rows <- read_array(request$folder, request$new_rows)
    given$x <- read_array(request$folder, request$data)

    # The call holds names, not values, which R would spell out in every warning. A keyword that
    # the request leaves out takes its default, or NULL.
    named <- intersect(names(formals(f))[-1], c(KEYWORDS, "quantities"))
    required <- vapply(formals(f)[named], identical, TRUE, quote(expr = ))
    given[setdiff(named[required], names(given))] <- list(NULL)
    call <- as.call(c(quote(f), quote(x), sapply(intersect(named, names(given)), as.name)))
    started <- Sys.time()
    result <- tryCatch(eval(call, c(given, f = f), globalenv()), error = identity)
    seconds <- as.numeric(Sys.time() - started, units = "secs")

    if (inherits(result, "error")) return(list(refusal = conditionMessage(result)))
    if (!is.list(result) || (length(result) && is.null(names(result)))) {
      stop("the function must return a named list, not ", class(result)[1])
    }
    result <- Filter(Negate(is.null), unclass(result))
    if ("unsupported" %in% names(result)) return(result["unsupported"])
    names <- intersect(names(result), request$quantities)
    values <- lapply(names, function(name) write_array(request$folder, name, result[[name]]))
    list(
      values = structure(values, names = names), seconds = seconds,
      conventions = as.list(unname(result[["conventions"]])), note = as.character(result[["note"]])
    )
  }

  main <- function(file, name) {
    options(warn = 1)
    f <- tryCatch(error = identity, {
      source(file)
      get(name, globalenv(), mode = "function", inherits = FALSE)
    })
    if (inherits(f, "error")) return(send(list(error = paste0(file, ": ", conditionMessage(f)))))
    # The first of FILE's `library_versions`, if it has any, is the version that is reported.
    libraries <- get0("library_versions", globalenv(), mode = "list", inherits = FALSE)
    versions <- lapply(c(libraries, list(R = getRversion())), as.character)
    send(list(
      name = name, version = versions[[1]], language = "r", versions = versions,
      keywords = as.list(intersect(KEYWORDS, names(formals(f))[-1]))
    ))
    input <- file("stdin", "r")
    while (length(line <- readLines(input, n = 1))) {
      request <- from_json(line)
      fields <- tryCatch(answer(f, request), error = function(e) list(error = conditionMessage(e)))
      send(c(list(id = request$id), fields))
    }
  }

  arguments <- commandArgs(trailingOnly = TRUE)
  invisible(main(arguments[1], arguments[2]))
})
