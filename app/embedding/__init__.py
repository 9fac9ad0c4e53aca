"""Texts to vectors. `encoder` and `fingerprint` work without the `text` extra."""
