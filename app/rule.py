"""The paper's rule: how many dimensions for how many labelled people."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from .embedding.encoder import WIDTH
from .errors import InputError

SIZES = (16, 32, 64, 128, 256, 512, 768)
ROWS = (50, 100, 200, 500, 1000, 2000, 5000, 10000)
TABLE = {
    "demographics": (16, 128, 512, 768, 768, 768, 768, 768),
    "personality": (16, 16, 32, 64, 90, 90, 181, 181),
    "mental-health": (16, 22, 45, 64, 64, 64, 64, 64),
}


def domain_name(text: str) -> str:
    """`Mental Health` and `mental_health` are `mental-health`."""
    return re.sub(r"[\s_-]+", "-", text.strip().lower())


def parse_count(value: object, name: str = "The number of labelled people") -> int:
    """1,000 and 1 000 are a thousand."""
    digits = str(value).strip() if isinstance(value, str | Integral) else ""
    if re.fullmatch(r"[0-9]{1,3}([,\s'’][0-9]{3})+", digits):
        digits = re.sub(r"\D", "", digits)
    if not re.fullmatch(r"[0-9]{1,12}", digits) or int(digits) < 1:
        raise InputError(f"{name} must be a whole number of 1 or more, such as 200, not {value!r}.")
    return int(digits)


@dataclass(frozen=True)
class Recommendation:
    domain: str
    samples: int
    row: int
    recommended_k: int
    k: int

    @property
    def reason(self) -> str:
        subject = f"{self.domain.replace('-', ' ')} with {self.row:,} labelled people"
        sentences = [f"For {subject}, the paper recommends {self.recommended_k} dimensions."]
        if self.samples < self.row:
            sentences.append(
                f"It did not test fewer than {self.row} people, so its first row is used for "
                f"your {self.samples}."
            )
        elif self.samples > self.row:
            sentences.append(f"That is the nearest smaller size to your {self.samples:,}.")
        if self.k > self.recommended_k:
            sentences.append(f"You get the next size on offer: {self.recommended_k}, so {self.k}.")
        elif self.k < self.recommended_k:
            sentences.append(f"This model has only {self.k}, so that is served.")
        if self.k == WIDTH:
            sentences.append(f"At {WIDTH} the matrix is a rotation, not a reduction.")
        return " ".join(sentences)


def recommend(domain: str, samples: int, sizes: Sequence[int] = SIZES) -> Recommendation:
    """The least size on offer that is at least the paper's figure for the row at or below."""
    index = max(bisect_right(ROWS, samples) - 1, 0)
    wanted = TABLE[domain][index]
    served = min((size for size in sizes if size >= wanted), default=max(sizes))
    return Recommendation(domain, samples, ROWS[index], wanted, served)
