# Both routes start here. The compiled module is kept beside this file, not in the user's depot.
pushfirst!(DEPOT_PATH, @__DIR__)
pushfirst!(LOAD_PATH, @__DIR__)
import PCAConformance
popfirst!(LOAD_PATH)
popfirst!(DEPOT_PATH)
