"""The Julia sources, shared by both routes to Julia."""
