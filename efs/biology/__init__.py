"""Human, mouse and rat genes, and gene sets. annotation/README.md has their sources and terms."""
