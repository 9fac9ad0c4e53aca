"""Saving a plan as plan.toml, and loading one."""

from os import PathLike
from pathlib import Path

from ..errors import InputError, Remedy
from ..files import write_bytes
from .lines import PlanFile
from .model import Plan
from .parsing import parse
from .sharing import with_paths_from, with_relative_paths, without_private_values
from .writing import write

MAX_BYTES = 10**6  # thousands of outcomes fit, so a larger file is something else


def to_toml(plan: Plan, folder: Path | None = None) -> str:
    """With no ids or texts. Paths start from the `folder` that the file will be in."""
    return write(with_relative_paths(without_private_values(plan), folder))


def from_toml(text: str, name: str = "plan.toml") -> Plan:
    """Errors call the text by `name`. No path in it is looked at."""
    return parse(PlanFile(name, text))


def plan_text(path: Path, name: str) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError:
        remedy = Remedy("To run without one", "plan", ...)
        raise InputError(f"{name}: there is no such plan, or it cannot be read.", remedy) from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is too large to be a plan. Give the plan.toml of a report.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: a plan must be a text saved as UTF-8.") from None


def load_plan(path: str | PathLike[str]) -> Plan:
    """Read a `Plan` from a plan.toml, or from the folder of a report."""
    file = Path(path).expanduser()
    if file.is_dir():
        file = file / "plan.toml"
    plan = from_toml(plan_text(file, str(file)), str(file))
    return with_paths_from(plan, file.parent)


def save_plan(plan: Plan, path: str | PathLike[str]) -> None:
    """Write a `Plan` as a TOML file that holds no ids or texts."""
    file = Path(path).expanduser()
    write_bytes(file, to_toml(plan, file.parent).encode())
