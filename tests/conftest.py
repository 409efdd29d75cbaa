import os

# Before Numba is imported: an out-of-range read would otherwise raise nothing.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["MPLBACKEND"] = "agg"
os.environ["SOLITAIRE_NO_PROGRESS"] = "1"

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
