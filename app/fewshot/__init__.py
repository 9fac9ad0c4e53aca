"""Sorting texts into classes from a few examples of each."""

# The embedding networks of a Relation Network, and the episodes that each trains on by default.
NETWORKS = {"pooled": 800, "finetuned": 240, "bilstm": 400, "bigru": 400}
BERT = "google-bert/bert-base-uncased"
