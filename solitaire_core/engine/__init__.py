"""What compiled code is made of. Numba's internals stay in here."""
