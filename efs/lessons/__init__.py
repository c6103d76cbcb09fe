"""The lessons of Learn, by their name in the page's address. Each is one module."""

from efs.lessons import copies, descent, haystack, leaks, ratios, sparsity, xor

LESSONS = {
    "xor": xor.LESSON,
    "sparsity": sparsity.LESSON,
    "copies": copies.LESSON,
    "scg": descent.LESSON,
    "leaks": leaks.LESSON,
    "haystack": haystack.LESSON,
    "ratios": ratios.LESSON,
}
