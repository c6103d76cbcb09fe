"""The pictures of the Learn page, one module a lesson."""
