# As much JSON as the protocol needs. Julia's standard library has none.

const TOKEN = r"\"(?:[^\"\\]++|\\.)*+\"|[][{}]|[^][{}:,\s]+"

from_json(line::String) = take_value!([String(m.match) for m in eachmatch(TOKEN, line)])

function take_value!(tokens::Vector{String})
    token = popfirst!(tokens)
    # Julia's escapes include those that the runner writes.
    token[1] == '"' && return unescape_string(chop(token; head=1, tail=1))
    token in ("true", "false") && return token == "true"
    token in ("[", "{") || return @something tryparse(Int, token) parse(Float64, token)
    items = Any[]
    while !(tokens[1] in ("]", "}"))
        push!(items, take_value!(tokens))
    end
    popfirst!(tokens)
    return token == "[" ? items : Fields(items[i] => items[i+1] for i in 1:2:length(items))
end

to_json(::Nothing) = "null"
to_json(x::Real) = string(x)
to_json(items::AbstractVector) = string('[', join(String[to_json(x) for x in items], ','), ']')

function to_json(fields::Fields)
    pairs = String[string(to_json(key), ':', to_json(value)) for (key, value) in fields]
    return string('{', join(pairs, ','), '}')
end

function to_json(text::AbstractString)
    printable = map(c -> !isvalid(c) ? '?' : c < ' ' ? ' ' : c, text)
    return string('"', replace(printable, '\\' => "\\\\", '"' => "\\\""), '"')
end
