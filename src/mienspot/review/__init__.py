"""The HTML pages on which coders review results: one for each recording, and an index for a study."""
