"""Functions that nextpnr calls with its context, in its own interpreter and the output folder.

They can import nothing of this project's.
"""
