"""Whole journeys with a known truth, from a lab's files to a call for a new sample.

`lab` makes the files and knows the truth; it imports nothing from the product. `journey` takes the
files through the public library and command, and `judges` checks each claim that comes back.
"""
