"""Other ways to learn from few labels, scored on the same people as the reduction."""

RUNGS = {
    "words": "bag of words",
    "word2vec": "mean word2vec",
    "finetune": "fine-tuned on messages",
    "ulmfit": "ULMFiT recipe",
    "scratch": "trained from scratch",
}
REDUCED = "reduced"  # the reduction's place on the ladder; its k changes with the people
