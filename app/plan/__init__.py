"""A study's design, stated once. Nothing here reads a table, so the server can import it."""
