"""The checks that make up the audit."""
