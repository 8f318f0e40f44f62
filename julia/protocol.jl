# The protocol's loop. Arrays come in column-major order, so each is read straight into a Matrix.

const KEYWORDS = [
    "n_components", "variance_fraction", "ddof", "scale", "scale_ddof", "whiten", "new_rows",
]
"Only LDA, kernel PCA and GDA have these. They are given only if they are set."
const FURTHER = ["labels", "kernel", "gamma", "degree", "coef0", "regularization"]
const OURS = joinpath(@__DIR__, "pca.jl")
const DTYPES = Dict{String,DataType}(
    lowercase(string(T)) => T for
    T in (Float64, Float32, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64)
)

function read_array(folder::String, array::Fields)
    n::Int, p::Int = array["shape"]
    return read!(joinpath(folder, array["file"]), Matrix{DTYPES[array["dtype"]]}(undef, n, p))
end

function write_array(folder::String, name::String, @nospecialize(value))
    array = try
        value isa Number ? fill(Float64(value)) : convert(Array{Float64}, value)
    catch
        error("$name is not an array of real numbers: $(summary(value))")
    end
    write(joinpath(folder, "$name.bin"), array)
    return Fields("file" => "$name.bin", "shape" => Any[size(array)...], "order" => "F")
end

checksum(::Nothing) = UInt32(0)
checksum(X::Matrix) = GC.@preserve X crc32c(unsafe_wrap(Array, Ptr{UInt8}(pointer(X)), sizeof(X)))

"Or large arrays pile up between requests. The quick kind of collection usually gets them all."
function collect_garbage()
    Base.gc_live_bytes() > 2^25 && GC.gc(false)
    Base.gc_live_bytes() > 2^28 && GC.gc(true)
end

"`TypeName: text (file:line)`, where the line is the last one reached in `file`."
function describe(exception, trace, file::String)
    while exception isa LoadError
        exception = exception.error
    end
    kind = string(nameof(typeof(exception)))
    text = first(split(sprint(showerror, exception), "\n\n"))
    text = first(join(split(chopprefix(text, kind * ":")), ' '), 300)
    frames = filter(frame -> string(frame.file) == file, stacktrace(trace))
    return "$kind: $text" * (isempty(frames) ? "" : " ($(basename(file)):$(frames[1].line))")
end

"Call `f`, and give the quantities wanted, or why there are none. Both routes come through here."
function attempt(@nospecialize(f), X, new_rows, options::Fields, wanted, file=OURS)
    before = checksum(X), checksum(new_rows)
    began = time_ns()
    result = try
        Base.invokelatest(f, X, new_rows, options, wanted)
    catch exception
        Fields("refusal" => describe(exception, catch_backtrace(), file))
    end
    reply = Fields("seconds" => (time_ns() - began) / 1e9)
    reply["mutated"] = before != (checksum(X), checksum(new_rows))
    if !(result isa NamedTuple || result isa AbstractDict)
        error("it returned $(typeof(result)), not a NamedTuple such as (; std)")
    end
    values = Fields()
    for (key, value) in pairs(result)
        name = string(key)
        isnothing(value) && continue
        if name == "conventions"
            reply[name] = String[string(id) for id in value]
        elseif name in ("refusal", "unsupported", "note")
            reply[name] = string(value)
        else
            # The runner sees every name, so that it can tell of a misspelled one.
            values[name] = name in wanted ? value : nothing
        end
    end
    reply["values"] = values
    return reply
end

function answer(@nospecialize(f), request::Fields, file=OURS, fit=identity)
    folder::String = request["folder"]
    X = read_array(folder, request["data"])
    new_rows = haskey(request, "new_rows") ? read_array(folder, request["new_rows"]) : nothing
    try
        wanted = Vector{String}(request["quantities"])
        reply = attempt(f, fit(X), fit(new_rows), request["options"], wanted, file)
        values::Fields = reply["values"]
        for (name, value) in values
            isnothing(value) || (values[name] = write_array(folder, name, value))
        end
        return reply
    catch exception
        return Fields("error" => "bad answer: " * sprint(showerror, exception))
    end
end

function send(fields::Fields)
    fields["protocol"] = 1
    # The first newline ends whatever the function left on the line.
    write(stdout, string('\n', to_json(fields), '\n'))
    flush(stdout)
end

"The first of `libraries`, which are pairs of a name and a version, is the one that is reported."
function loop(@nospecialize(f), keywords::Vector{String}, user...; libraries=Pair{String,String}[])
    versions = [libraries; "julia" => string(VERSION)]
    send(Fields("version" => versions[1][2], "keywords" => keywords, "versions" => Fields(versions)))
    for line in eachline(stdin)
        request::Fields = from_json(line)
        reply = answer(f, request, user...)
        reply["id"] = request["id"]
        send(reply)
        collect_garbage()
    end
end

"Serve Julia's own libraries."
serve() = loop(pca, KEYWORDS)

"Serve a user's `name(X; keywords...)`, which returns a NamedTuple or a Dict."
function serve(file::String, name::String)
    file = abspath(file)
    f = try
        Base.include(Main, file)
        foldl((m, part) -> Base.invokelatest(getfield, m, Symbol(part)), split(name, '.'); init=Main)
    catch exception
        return send(Fields("error" => describe(exception, catch_backtrace(), file)))
    end
    candidates = Base.invokelatest(methods, f, Tuple{Matrix})
    isempty(candidates) && return send(Fields("error" => "$name cannot be called with one Matrix"))
    named = String[string(k) for m in candidates for k in Base.invokelatest(Base.kwarg_decl, m)]
    keywords = intersect([KEYWORDS; FURTHER], named)

    # `f(X::Matrix{Float64})` is given other numbers as a user of it would give them.
    fit(X) = isnothing(X) || Base.invokelatest(applicable, f, X) ? X : Matrix{Float64}(X)
    function call(X, new_rows, options, wanted)
        given = merge(options, Fields("new_rows" => new_rows, "quantities" => wanted))
        haskey(given, "labels") && (given["labels"] = Vector{Int}(given["labels"]))
        names = intersect([KEYWORDS; "quantities"; filter(in(keys(given)), FURTHER)], named)
        return f(X; (Symbol(name) => get(given, name, nothing) for name in names)...)
    end
    named_versions = Core.eval(Main, :(@isdefined(library_versions) ? library_versions : (;)))
    libraries = Pair{String,String}[string(k) => string(v) for (k, v) in pairs(named_versions)]
    return loop(call, keywords, file, fit; libraries)
end
