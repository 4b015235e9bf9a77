"""Limits on what forms and the API take, where no model's field has one. What is stored is not held to them."""

MAX_SECRET_LENGTH = 20_000  # a password, a private key, or an address that may hold a token
MAX_SEARCH_LENGTH = 500
MAX_TEST_CHARACTERS = 1_000_000  # in all the cells of a transform test
MAX_LINES_LENGTH = 12_000  # of a list of a file's line numbers
MAX_FILLED_COLUMNS = 100
MAX_INTEGER = 2**31 - 1  # of PostgreSQL's `integer`
FINGERPRINT_LENGTH = 64
