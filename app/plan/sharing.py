"""What must change in a plan before it is saved: ids and texts go, and paths become relative."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..choices import NO_ID
from .model import EXCEPT, Plan


def without_private_values(plan: Plan) -> Plan:
    """Reading a study finds its `private` values. Those of its id columns are known without it."""
    id_columns = {name.casefold() for name in (plan.id_column, plan.outcomes_id_column) if name}
    id_columns.discard(NO_ID)

    def is_private(entry: str, column: str) -> bool:
        return entry in plan.private or column.removesuffix(EXCEPT).casefold() in id_columns

    def public(codes: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(code for code in codes if not is_private(code, code.rpartition("=")[0]))

    only = {name: values for name, values in plan.only.items() if not is_private(name, name)}
    shared = replace(plan, only=only, missing=public(plan.missing), real=public(plan.real))
    withheld = [
        name
        for name in ("only", "missing", "real")
        if name in plan.withheld or len(getattr(shared, name)) < len(getattr(plan, name))
    ]
    return replace(shared, withheld=tuple(withheld), private=())


def with_relative_paths(plan: Plan, folder: Path | None) -> Plan:
    """Paths start from the plan's `folder` or, with none, from the working folder if they can."""

    def relative(name: str) -> str:
        path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib raises on an unknown user)
        if not (path.is_absolute() or (path.suffix and os.path.isfile(path))):  # noqa: PTH113
            return name  # a construct, or an encoder of the hub
        path = path.resolve()
        if folder is None:
            if path.is_relative_to(Path.cwd()):
                return path.relative_to(Path.cwd()).as_posix()
            return name
        try:
            steps = Path(os.path.relpath(path, folder.resolve())).as_posix()
        except ValueError:  # on another drive
            return name
        return steps if steps.startswith("../") else f"./{steps}"

    return _with_paths(plan, relative)


def with_paths_from(plan: Plan, folder: Path) -> Plan:
    """A file is looked for from the plan's `folder`, and otherwise from the working folder."""

    def found(name: str) -> str:
        is_path = name.startswith(("./", "../")) or Path(name).suffix
        if is_path and os.path.exists(folder / name):  # noqa: PTH110 (pathlib raises on a long name)
            return str((folder / name).resolve())
        return name

    return _with_paths(plan, found)


def _with_paths(plan: Plan, change: Callable[[str], str]) -> Plan:
    def signed(like: str) -> str:
        if like.startswith("-"):
            return "-" + change(like[1:])
        return change(like)

    outcomes = [replace(each, like=each.like and signed(each.like)) for each in plan.outcomes]
    return replace(
        plan,
        outcomes=tuple(outcomes),
        like={name: signed(like) for name, like in plan.like.items()},
        encoder=plan.encoder and change(plan.encoder),
        compare_encoder=plan.compare_encoder and change(plan.compare_encoder),
        vectors=plan.vectors and change(plan.vectors),
    )
