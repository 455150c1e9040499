"""Videos with planted expressions."""
