"""Sorting texts into classes from a few examples of each."""

# The embedding networks of a Relation Network, and the episodes that each trains on by default.
NETWORKS = {"pooled": 1000, "finetuned": 300, "bilstm": 1000, "bigru": 1000}
BERT = "google-bert/bert-base-uncased"
