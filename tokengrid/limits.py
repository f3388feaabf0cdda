"""What one request and one document may hold. Past these, they are refused."""

MAX_REQUEST_BYTES = 64 * 2**20
MAX_REQUEST_DOCUMENTS = 1024
MAX_REQUEST_PAGES = 4096
MAX_REQUEST_WORDS = 2_000_000  # after texts are split at their spaces
MAX_DOCUMENT_BYTES = 48 * 2**20
MAX_DOCUMENT_PAGES = 2000
# The bytes bound the words that a document lists, but not those that splitting its texts adds.
MAX_SPLIT_WORDS = 250_000
MAX_PAGE_WORDS = 20_000
MAX_WORD_CHARACTERS = 1000
MAX_ID_CHARACTERS = 1000
MAX_COORDINATE = 1e7
