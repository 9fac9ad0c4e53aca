"""What a column can be."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from ..errors import InputError


class Role(StrEnum):
    ID = "id"
    TEXT = "text"
    OUTCOME = "outcome"
    ITEM = "item"  # of a scale
    COVARIATE = "control, group or cluster"
    LABEL = "label"  # of an example for classify
    OTHER = "other"


@dataclass
class Roles:
    """With a `doubt`, they are only a suggestion, and nothing may be read by them."""

    of: dict[str, Role]
    unused_texts: list[str] = field(default_factory=list)
    doubt: InputError | None = None

    def having(self, role: Role) -> list[str]:
        return [column for column, own in self.of.items() if own == role]

    @property
    def id(self) -> str | None:
        return next(iter(self.having(Role.ID)), None)

    def give(self, role: Role, columns: Sequence[str], doubt: InputError | None = None) -> None:
        for column in columns:
            self.of.pop(column)  # so that they keep the order in which they were named
            self.of[column] = role
        self.doubt = self.doubt or doubt

    def sure(self) -> "Roles":
        if self.doubt:
            raise self.doubt
        return self
