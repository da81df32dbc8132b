"""What the compiler and the runtime refuse. Each limit is far above what a game needs."""

MAX_SOURCE_CHARACTERS = 1_000_000
# Blocks, brackets, and the links of a chain such as `a + b + c` or `else if`.
MAX_NESTING = 400
# The checker stops looking after this many errors.
MAX_ERRORS = 100

# Generic code that calls itself with ever larger types runs into one of these two.
MAX_TYPE_NAME = 600
MAX_GENERIC_INSTANCES = 5_000
# Lambdas are checked once per overload, so nesting them multiplies the work.
MAX_CHECKS_PER_LAMBDA = 300

# A struct or tuple is passed as its separate values, and WebAssembly limits how many a function takes.
MAX_VALUES_PER_STRUCT = 200
MAX_VALUES_PER_CALL = 900
# An object's size has to fit in its header.
MAX_VALUES_PER_OBJECT = 8_000
# Lines of WebAssembly text. The longest source that is allowed comes to about a third of this.
MAX_EMITTED_PIECES = 3_000_000

MAX_CALL_DEPTH = 10_000
MAX_MEMORY_BYTES = 256 * 1024 * 1024
