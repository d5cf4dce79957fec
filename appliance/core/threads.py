"""How many threads the numerical libraries may use."""

# Our matrices are small: more threads only spin, and on a busy machine slow it all. They would
# also make rounding, and so a fitted model, depend on the number of cores.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
