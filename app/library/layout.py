"""How a table is laid out, for an interface that shows its columns."""

from ..tables.blocks import find_blocks, labels_in
from ..tables.outcomes import Outcome
from ..tables.questions import with_question_columns

__all__ = ["Outcome", "find_blocks", "labels_in", "with_question_columns"]
