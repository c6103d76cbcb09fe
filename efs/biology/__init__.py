"""Human gene names and gene sets. annotation/README.md has their sources and terms."""
