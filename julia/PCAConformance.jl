"Julia's Statistics and LinearAlgebra, and the protocol that serves them or a user's function."
module PCAConformance

using CRC32c
using LinearAlgebra
using Statistics

include("pca.jl")
include("json.jl")
include("protocol.jl")

# Run while the module is compiled into the cache, so that no later run pays for compilation.
if ccall(:jl_generating_output, Cint, ()) == 1
    mktempdir() do folder
        quantities = [MOMENTS..., "covariance", DECOMPOSITION...]
        for dtype in ("float64", "float32", "uint8", "uint16", "int16", "int32", "int64"),
            shape in ([3, 2], [2, 3]), scale in (false, true), new in (false, true),
            count in ("n_components" => 1, "variance_fraction" => 0.5)

            write(joinpath(folder, "data.bin"), DTYPES[dtype][1, 2, 6, 9, 4, 0])
            data = Fields("file" => "data.bin", "dtype" => dtype, "shape" => shape)
            options = Fields("ddof" => 1, "scale_ddof" => 1, "scale" => scale, "whiten" => new, count)
            request = Fields("id" => 1, "folder" => folder, "data" => data, "options" => options)
            request["quantities"] = quantities
            new && (request["new_rows"] = data)
            reply = answer(pca, from_json(to_json(request)))
            haskey(reply, "values") || error(to_json(reply))
            to_json(reply)
        end
    end
    precompile(serve, ())
end

end
