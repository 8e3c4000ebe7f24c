"""The stated limits. Input past one is refused before time or memory is spent on it."""

SPEC_BYTES = 1_000_000
SPEC_DEPTH = 20
SPEC_ALIASES = 200
FORMULA_CHARACTERS = 50_000
FORMULA_DEPTH = 100
DEGREE = 30
SPLINE_DF = 200
ANALYSES = 200
LISTED_ROWS = 100
DESCRIBED_DRAWS = 200_000_000  # values that a description's bootstrap resamples
CANDIDATES = 1_000
SIDE_BY_SIDE = 100  # models, each of which is checked and interpreted in full
MODEL_COLUMNS = 5_000
MODEL_CELLS = 5_000_000_000
RANDOM_CELLS = 100_000_000  # the largest grouping's effects, times all the others
FACTOR_LEVELS = 3_000  # of a factor in a formula; more must be absorbed
ABSORBED_DIRECTLY = 3_000  # levels beside the largest factor's; more are absorbed by iteration
ABSORBING_ROUNDS = 20_000
REFITS = 1_000
IMPUTED_FITS = 2_000
IMPUTED_LEVELS = 50  # of a factor that has gaps
OPTIMISM_FITS = 50_000
REFITTED_LOO_ROWS = 5_000
UNPACKED_BYTES = 4_000_000_000
SPARSE_CELLS = 5_000_000  # of a sheet that is nearly empty
