"""What predictor.npz costs in accuracy, and what it still shows, on public corpora.

Each draw trains on some people of a corpus, and scores the rest. Their scores are then guessed
from the file, with every text known. The guesses get more than the file holds: the exact sums Fᵀy
behind its rounded coefficients, and the scores' true distribution. For each outcome, the way of
guessing with the best mean r counts.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from measuring import embedded, header, row
from scipy.optimize import lsq_linear
from sklearn.metrics import roc_auc_score

from fewdims.embedding.encoder import ROBERTA
from fewdims.evaluation.sample import Sample
from fewdims.evaluation.shareable import Shareable
from fewdims.library.guidance import guidance_for
from fewdims.library.learning import fit_predictor
from fewdims.library.shipped import shipped
from fewdims.tables.outcomes import MIN_CLASS, Outcome

BIG_FOUR = ["openness", "conscientiousness", "extraversion", "agreeableness"]
# Each corpus's domain and outcomes. The rule for the number of directions was chosen on the
# first set, and the manual reports the second.
CORPORA = {
    "development": {
        "blog": ("demographics", ["age", "gender"]),
        "kjell_dep_wor": ("mental-health", ["phq9", "gad7", "mental_sick_days_year"]),
        "persuasion": ("personality", BIG_FOUR),
    },
    "test": {
        "essays": ("personality", [*BIG_FOUR, "neuroticism"]),
        "youtube": ("personality", [*BIG_FOUR, "emotional_stability", "gender"]),
        "dreaddit": ("mental-health", ["stress", "depression_severity"]),
        "covid_worry": ("mental-health", ["worry", "anxiety", "sadness", "age"]),
    },
}
SIZES = (50, 100, 300)
PEOPLE = 800  # of each corpus, at most
RARE = 0.1  # the share of people who stand out in the two outcomes that are made from the first


def r(a, b):
    return float(np.corrcoef(a, b)[0, 1]) if np.std(a) and np.std(b) else 0.0


def standardised(X):
    return (X - X.mean(0)) / X.std(0)


def from_dual_weights(X, y, slope):
    """A ridge slope is Zᵀa, and y = (ZZᵀ + λI) a. The best λ is chosen with y in hand."""
    Z = standardised(X)
    a = np.linalg.lstsq(Z.T, slope * X.std(0))[0]
    return fitted_to(y, np.column_stack([Z @ (Z.T @ a), a]))


def fitted_to(y, F):
    """The projection of y on the columns of F."""
    F = F - F.mean(0)
    return F @ np.linalg.lstsq(F, y - y.mean())[0]


def normal_posterior(X, y, F):
    """E[y | Fᵀy] = CF (FᵀCF)⁻¹ Fᵀy, if the texts explain half of y: C = ZZᵀ/p + I."""
    Z = standardised(X)
    CF = (Z @ Z.T / Z.shape[1] + np.eye(len(y))) @ F
    return CF @ np.linalg.solve(F.T @ CF, F.T @ y)


def bounded(y, F):
    """Scores within their true range that give the same sums."""
    return lsq_linear(F.T, F.T @ y, (y.min(), y.max()), max_iter=30).x


def discrete_posterior(y, F, rounds=40):
    """E[y | Fᵀy], if the scores are drawn from their true values, by expectation propagation.

    It alternates between the sums, under a normal stand-in for that prior, and the prior itself
    (Minka, 2001, Uncertainty in Artificial Intelligence 17). This finds sparse scores.
    """
    y = standardised(y)
    values, counts = np.unique(y, return_counts=True)
    mean = np.zeros(len(y))
    variance = 1.0
    free = 1 - F.shape[1] / len(y)
    for _ in range(rounds):
        # F is orthonormal, so this is an unbiased view of y, whose noise has a known variance.
        view = mean + F @ (F.T @ (y - mean)) / (1 - free)
        noise = variance * free / (1 - free)
        log_weights = np.log(counts) - (view[:, None] - values) ** 2 / (2 * noise)
        weights = np.exp(log_weights - log_weights.max(1, keepdims=True))
        weights /= weights.sum(1, keepdims=True)
        guess = weights @ values
        left = np.clip(np.mean(weights @ values**2 - guess**2), 1e-9, 0.99 * noise)
        new_variance = 1 / (1 / left - 1 / noise)
        mean = (mean + new_variance * (guess / left - view / noise)) / 2
        variance = (variance + new_variance) / 2
    return guess


def membership(predictor, X, is_member):
    """The AUC of how far each text lies towards the stored position, from the corpus's mean."""
    position = predictor.position
    if predictor.record.public:
        places = X @ position.axes.T
        stored = position.coordinates
    else:
        places = X
        stored = position.mean
    towards = (stored - places.mean(0)) / places.std(0)
    return roc_auc_score(is_member, standardised(places) @ towards)


def one_draw(X, scores, models, size, seed):
    """A row for each outcome."""
    order = np.random.default_rng(seed).permutation(len(X))
    train = order[:size]
    test = order[size:]
    outcomes = []
    for name, values in scores.items():
        classes = ("0", "1") if len(set(values)) == 2 else ()
        if not classes or np.bincount(values[train].astype(int), minlength=2).min() >= MIN_CLASS:
            outcomes.append(Outcome(name, values[train], classes))
    sample = Sample(ids=list(map(str, train)), embeddings=X[train], outcomes=outcomes)
    guidance = guidance_for(X[train], outcomes, models, {}, embed=None)
    private = fit_predictor(sample, guidance, ROBERTA)
    learner = Shareable(sample, guidance.public)
    is_member = np.isin(np.arange(len(X)), train)

    def features(outcome):
        F = learner.features.values[:, learner.columns(outcome, np.arange(size))]
        return np.linalg.qr(np.column_stack([np.ones(size), F]))[0]

    projections = {own.name: fitted_to(own.values, features(own)) for own in outcomes}
    for number, outcome in enumerate(outcomes):
        y = outcome.values
        F = features(outcome)
        whole = private.of(number).weights[-1, 1:]
        public = private.public.of(number).weights[-1, 1:]
        unseen = scores[outcome.name][test]
        others = [other for other in outcomes if other is not outcome]
        related = max(others, key=lambda other: abs(r(other.values, y)))
        both = np.column_stack([projections[outcome.name], projections[related.name]])
        agreement = standardised(X @ public) * standardised(scores[outcome.name])
        yield {
            "outcome": outcome.name,
            "size": size,
            "accuracy": r(X[test] @ whole, unseen),
            "loss": r(X[test] @ whole, unseen) - r(X[test] @ public, unseen),
            "private guess": r(from_dual_weights(X[train], y, whole), y),
            "by dual weights": r(from_dual_weights(X[train], y, public), y),
            "by projection": r(projections[outcome.name], y),
            "by normal posterior": r(normal_posterior(X[train], y, F), y),
            "by discrete posterior": r(discrete_posterior(y, F), y),
            "by bounds": r(bounded(y, F), y),
            "by two outcomes": r(fitted_to(y, both), y),
            "private AUC": membership(private, X, is_member),
            "AUC": membership(private.public, X, is_member),
            "AUC with score": roc_auc_score(is_member, np.nan_to_num(agreement)),
        }


def people_of(given, name, columns):
    """The embeddings, and each outcome as numbers, with a rare class and a mostly-zero score."""
    if given.embeddings:
        with np.load(given.embeddings / f"{name}.npz") as file:
            ids, X = file["user_id"].tolist(), file["embeddings"]
    else:
        ids, X = embedded(given.data, f"labelled/{name}", PEOPLE)
    table = pl.read_csv(given.data / "labelled" / name / "outcomes.csv", infer_schema_length=None)
    table = pl.DataFrame({"user_id": ids}).with_row_index().join(table, "user_id")
    table = table.select("index", *columns).drop_nulls().sort("index")
    scores = {}
    for column in columns:
        values = table[column]
        if values.n_unique() == 2:
            values = values.rank("dense") - 1
        scores[column] = values.to_numpy().astype(float)
    first = scores[columns[0]] + np.random.default_rng(0).uniform(0, 0.01, len(table))  # no ties
    excess = first - np.quantile(first, 1 - RARE)
    scores["made: rare class"] = (excess > 0).astype(float)
    scores["made: mostly zero"] = np.ceil(np.maximum(excess, 0))
    return X[table["index"].to_numpy()].astype(float), scores


def main(given):
    rows = []
    for name, (domain, columns) in CORPORA[given.corpora].items():
        X, scores = people_of(given, name, columns)
        models = shipped().in_domain(domain)
        for size in SIZES:
            for seed in range(given.draws):
                rows += [own | {"corpus": name} for own in one_draw(X, scores, models, size, seed)]
    means = pl.DataFrame(rows).group_by("size", "corpus", "outcome", maintain_order=True).mean()
    means = means.with_columns(
        guess=pl.max_horizontal(pl.col("^by .*$")),
        made=pl.col("outcome").str.starts_with("made"),
    )
    shown = ["accuracy", "loss", "guess", "private guess", "AUC", "AUC with score", "private AUC"]
    header(["People", "Outcomes", *shown, "worst guess"])
    for (made, size), part in means.sort("made", "size").group_by(
        "made", "size", maintain_order=True
    ):
        figures = [*(part[column].mean() for column in shown), part["guess"].max()]
        row(size, "rare" if made else "real", *(f"{figure:.3f}" for figure in figures))
    details = ["accuracy", "loss", *means.select("^by .*$").columns]
    header(["People", "Corpus", "Outcome", *details])
    for own in means.iter_rows(named=True):
        row(own["size"], own["corpus"], own["outcome"], *(f"{own[c]:.2f}" for c in details))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds labelled/")
    parser.add_argument("--corpora", choices=CORPORA, default="test")
    parser.add_argument("--draws", type=int, default=10, help="training samples of each size")
    parser.add_argument("--embeddings", type=Path, help="a folder with NAME.npz for each corpus")
    main(parser.parse_args())
