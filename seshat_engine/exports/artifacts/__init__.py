"""The five files that the kit reads, and the readiness status beside them."""
