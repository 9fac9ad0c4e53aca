"""The adaptive learner: Bayesian ridge regression, averaged over what it might believe beforehand.

Z, y, U, d and t are as in ridge.py. The model is

    y = Zβ + ε,    ε ~ N(0, σ²I),    β ~ N(ρβ₀, σ²/λ × (I + wGᵀG))

A *belief* is a choice of three numbers:

    λ   the penalty. The larger it is, the less the texts are expected to explain.
    w   the weight of the guided directions G, one a row, which predicted outcomes in other
        studies. The larger it is, the more β is expected to lie along them.
    ρ   the correlation of the outcome with a known construct, if the user named one. β₀ is that
        construct's slope, scaled so that Zβ₀ has the spread of y.

On the sample's axes, write P = UᵀZGᵀ and s = UᵀZβ₀. Integrating β out gives

    t ~ N(ρs, σ²/λ × C),    where C = diag(d + λ) + wPPᵀ,

and the part of y that lies off the axes is noise alone. With a = C⁻¹(t − ρs), and the usual prior
1/σ² on the noise (O'Hagan and Forster, 2004, Kendall's Advanced Theory of Statistics 2B, 11):

    (1) residual sum of squares     Q = λ (t − ρs)ᵀa + |y|² − |t|²
    (2) log marginal likelihood     L = −½ (n − q) log Q − ½ log |C/λ|, plus a constant
    (3) posterior mean              β = ρβ₀ + ZᵀUa + wGᵀPᵀa

In (2), q parameters, such as the mean, were removed beforehand. n counts each row once, since a
bootstrap's copies are no new evidence. G and β₀ come as slopes on the raw embeddings, and count in
the units of Z here.

Two things make this empirical Bayes. β₀ takes its scale from y. And if rows come in groups, beliefs
with too small a λ are ruled out, as `_least_penalty` explains.

The learner's slope is the mean of (3) over all beliefs, each weighted by its prior probability
times exp(L). That is Bayesian model averaging (Hoeting et al., 1999, Statistical Science 14).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .classes import regressed, to_logits
from .learner import Training
from .ridge import PENALTIES, Decomposition, Line

ADAPTIVE = "adaptive"
# G is the first rows of a guided matrix (reduction/guided.py). The few dozen slopes that were
# learnt in other studies lie mostly in this many, and the later rows are ordinary principal
# components.
GUIDED_ROWS = 32

# Two penalties to each power of ten. An average needs no finer grid.
_PENALTIES = PENALTIES[::2]
# w = m Σd / |P|², which gives the guided directions m times the embedding's own sum of squares. So
# m spans no trust in them, as much as in all else together, and twice that in standard deviations.
# All three are equally likely beforehand.
_GUIDANCE = np.array([0.0, 1.0, 4.0])
# Each ρ, and its prior probability. Most of it covers the correlations that named constructs reach
# in docs/evidence.md, and a tenth is left for a construct that is wrong or reversed.
_RHO = np.array([-0.45, -0.2, 0.0, 0.1, 0.2, 0.3, 0.45, 0.6])
_RHO_PRIOR = np.array([0.01, 0.02, 0.07, 0.15, 0.2, 0.2, 0.2, 0.15])

_TINY = 1e-300  # stands in for a zero that would be divided by
_ROUNDING = 1e-12  # of |y|². No sum of squares can be told to be less.


@dataclass(frozen=True)
class Adaptive:
    """`guided` is G, and `like` has the direction of β₀ for each outcome that has a construct."""

    guided: Floats | None = None
    like: Mapping[str, Floats] = field(default_factory=dict)

    def __call__(self, training: Training, outcomes: Sequence[Outcome]) -> list[Line]:
        targets = [training.targets(outcome) for outcome in outcomes]
        columns = [regressed(*pair) for pair in zip(outcomes, targets, strict=True)]
        fits = self.fit(training.decomposition, outcomes, columns)
        lines = []
        for outcome, own_targets, fit in zip(outcomes, targets, fits, strict=True):
            line = fit.line
            if outcome.classes:
                fitted = line.predict(training.values)[training.rows]
                line = line.then(to_logits(outcome, own_targets, fitted, fit.leverage))
            lines.append(line)
        return lines

    def fit(
        self,
        sample: Decomposition,
        outcomes: Sequence[Outcome],
        columns: Sequence[Floats],
        removed: int = 1,
    ) -> list["Fit"]:
        """`columns` has each outcome's y: one column, or one for each of three or more classes.

        `removed` is q: the mean, and any covariates that were taken out of y and the sample.
        """
        constructs = [self.like.get(outcome.name) for outcome in outcomes]
        return average_over_beliefs(Beliefs(sample, self.guided), columns, constructs, removed)


@dataclass(frozen=True)
class Fit:
    line: Line
    leverage: float  # the mean weight of a row's own outcome in its fitted value


class Beliefs:
    """Every pair of λ and w, with what all outcomes of one training sample share under it.

    Each array here has one entry for each such pair, along its first axis.

    P has few columns, so Woodbury's identity inverts C cheaply. With D = diag(1 / (d + λ)):

        C⁻¹ = D − DP × w(I + wPᵀDP)⁻¹ × PᵀD
        |C/λ| = |I + wPᵀDP| / |λD|

    The fitted values on the axes are (I − λC⁻¹)t, whose trace is the fit's degrees of freedom.
    """

    def __init__(self, sample: Decomposition, guided: Floats | None) -> None:
        self.sample = sample
        self.G = np.zeros((1, len(sample.centre))) if guided is None else guided
        self.P = sample.project_slopes(self.G)
        d = sample.d.astype(float)

        multiples = _GUIDANCE[:1] if guided is None else _GUIDANCE
        which_penalty = np.tile(np.arange(len(_PENALTIES)), len(multiples))
        self.penalty = _PENALTIES[which_penalty]
        self.w = np.repeat(multiples, len(_PENALTIES)) * d.sum() / max((self.P**2).sum(), _TINY)
        self.log_prior = np.concatenate(
            [_log_prior(d.sum() / sample.n * (1 + m)) for m in multiples]
        )

        D = 1 / (d + _PENALTIES[:, None])
        PD = self.P.T * D[:, None, :]
        PDP = PD @ self.P
        w = self.w[:, None, None]
        inner = np.eye(len(self.G)) + w * PDP[which_penalty]
        self._D = D[which_penalty]
        self._middle = w * np.linalg.inv(inner)
        log_of_penalised_D = np.log(self.penalty[:, None] * self._D).sum(1)
        self.log_determinant = np.linalg.slogdet(inner)[1] - log_of_penalised_D

        PDDP = (PD @ PD.swapaxes(1, 2))[which_penalty]
        trace_of_Ci = self._D.sum(1) - (self._middle * PDDP).sum((1, 2))
        self.degrees_of_freedom = len(d) - self.penalty * trace_of_Ci

    def solve(self, columns: Floats) -> Floats:
        """C⁻¹v for each column v, by pair, column and axis."""
        D = self._D[:, None, :]
        Dv = D * columns.T
        return np.asarray(Dv - (Dv @ self.P @ self._middle @ self.P.T) * D)


def _log_prior(signal: float) -> Floats:
    """Of each penalty. `signal` is a row's variance summed over its features: (1 + m) Σd / n.

    A penalty implies that the texts explain R² = signal / (signal + λ) of what the construct
    leaves. R² gets a Beta(½, 1) prior, which expects little rather than much. On a grid that is
    even in log λ, its density R²^−½ is multiplied by |dR² / d log λ| = R² (1 − R²).
    """
    r_squared = signal / (signal + _PENALTIES)
    prior = np.sqrt(r_squared) * (1 - r_squared) + _TINY
    return np.asarray(np.log(prior / prior.sum()))


def average_over_beliefs(
    beliefs: Beliefs,
    columns: Sequence[Floats],
    constructs: Sequence[Floats | None],
    removed: int = 1,
) -> list[Fit]:
    """For each outcome, given its `columns` and the direction of its construct, if it has one.

    An outcome with a construct has one column. In the names here, Ci stands for C⁻¹.
    """
    sample = beliefs.sample
    Y = np.hstack(columns)
    widths = np.array([own.shape[1] for own in columns])
    starts = np.cumsum(widths) - widths

    def by_outcome(by_column: Floats) -> Floats:
        """The classes of one outcome share their beliefs, so their sums of squares add up."""
        return np.asarray(np.add.reduceat(by_column, starts, axis=-1))

    projected = sample.project(Y)
    t = projected.t
    total = np.maximum(by_outcome((projected.y**2).sum(0)), _TINY)  # |y|²
    off_the_axes = np.maximum(total - by_outcome((t**2).sum(0)), _ROUNDING * total)
    Ci_t = beliefs.solve(t)

    named = np.flatnonzero([construct is not None for construct in constructs])
    given = [construct for construct in constructs if construct is not None]
    directions = np.reshape(given, (len(given), len(sample.centre)))
    beta_0, s = _scaled_constructs(sample, directions, total[named])
    Ci_s = beliefs.solve(s)

    # Equation (1), multiplied out: (t − ρs)ᵀC⁻¹(t − ρs) = tᵀC⁻¹t − 2ρ tᵀC⁻¹s + ρ² sᵀC⁻¹s.
    # An outcome with no construct has s = 0, so every ρ gives it the same fit.
    t_Ci_t = by_outcome(_dot(t, Ci_t))
    t_Ci_s = np.zeros_like(t_Ci_t)
    s_Ci_s = np.zeros_like(t_Ci_t)
    t_Ci_s[:, named] = _dot(t[:, starts[named]], Ci_s)
    s_Ci_s[:, named] = _dot(s, Ci_s)
    rho = _RHO[:, None, None]
    Q = beliefs.penalty[:, None] * (t_Ci_t - 2 * rho * t_Ci_s + rho**2 * s_Ci_s) + off_the_axes
    Q = np.maximum(Q, _ROUNDING * total)  # by ρ, pair and outcome

    # Equation (2). Any one of K classes follows from the rest, so they count as K − 1 outcomes.
    L = -((len(Y) - removed) * np.log(Q) + beliefs.log_determinant[:, None]) / 2
    L *= np.maximum(widths - 1, 1)
    log_posterior = L + beliefs.log_prior[:, None] + np.log(_RHO_PRIOR)[:, None, None]
    if sample.has_groups:
        floor = _least_penalty(by_outcome(sample.errors(Y)))
        log_posterior[:, beliefs.penalty[:, None] < floor] = -np.inf
    posterior = np.exp(log_posterior - log_posterior.max((0, 1)))
    posterior /= posterior.sum((0, 1))

    # Equation (3) is linear in a and ρ, so it needs only the posterior means of a, wa and ρ.
    weight = np.repeat(posterior.sum(0), widths, axis=1)  # by pair and column
    weight_times_rho = (posterior * rho).sum(0)[:, named]
    weighted_a = weight[:, :, None] * Ci_t
    weighted_a[:, starts[named]] -= weight_times_rho[:, :, None] * Ci_s
    mean_a = weighted_a.sum(0).T
    mean_wa = np.tensordot(beliefs.w, weighted_a, 1).T

    from_the_sample = sample.line(np.sqrt(sample.d)[:, None] * mean_a, projected.mean)  # ZᵀUa
    from_elsewhere = beliefs.G.T @ (beliefs.P.T @ mean_wa)
    from_elsewhere[:, starts[named]] += weight_times_rho.sum(0) * beta_0
    line = Line(
        from_the_sample.slope + from_elsewhere,
        from_the_sample.intercept - sample.centre @ from_elsewhere,
    )
    leverages = (removed + beliefs.degrees_of_freedom @ posterior.sum(0)) / len(Y)
    return [
        Fit(line.columns(start, start + width), float(leverage))
        for start, width, leverage in zip(starts, widths, leverages, strict=True)
    ]


def _scaled_constructs(
    sample: Decomposition, directions: Floats, totals: Floats
) -> tuple[Floats, Floats]:
    """β₀ and s, with a column for each direction, scaled so that |Zβ₀|² is its outcome's |y|²."""
    unscaled = sample.project_slopes(directions)
    scale = np.sqrt(totals / np.maximum((unscaled**2).sum(0), _TINY))
    return directions.T * scale, unscaled * scale


def _dot(columns: Floats, solved: Floats) -> Floats:
    """Each column times its own solution, by pair and column."""
    return np.asarray(np.einsum("jc,pcj->pc", columns, solved))


def _least_penalty(errors: Floats) -> Floats:
    """For each outcome, given its leave-one-group-out error under each of ridge's penalties.

    The likelihood takes a person's several rows as independent. It would trust a slope that only
    tells the training people apart. So no belief may have a much smaller penalty than the one that
    predicts left-out people best. Half of that admits the nearest one on our coarser grid. It is
    found by plain ridge, and serves every w and ρ, as those add too few directions to tell people
    apart by.
    """
    best = PENALTIES[errors.argmin(0)]
    return np.asarray(best / 2)
