"""The values that settings take. They are here so that `--help` can list them with no imports."""

PRECISIONS = ("fast", "exact")
NO_ID = "none"  # as an id column, it says that each row is a person
NO_CLUSTERS = "none"  # as a column of clusters, it says that there are none to look for
NO_CODES = "nothing"  # as a code for no answer, it says that suspect numbers are real
BASELINES = {
    "words": "bag of words",
    "word2vec": "mean word2vec",
    "finetune": "fine-tuned on messages",
    "ulmfit": "ULMFiT recipe",
    "scratch": "trained from scratch",
}
# The embedding networks of a Relation Network, and the episodes that each trains on by default.
NETWORKS = {"pooled": 800, "finetuned": 240, "bilstm": 400, "bigru": 400}
BERT = "google-bert/bert-base-uncased"
