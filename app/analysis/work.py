"""One job, in its own process. It reads an order, and prints what happens as lines of JSON."""

import json
import pickle
import sys
import zipfile
from typing import Any

from ..errors import InputError, MissingExtraError, unexpected
from ..jobs.evaluating import Design, evaluate_file
from ..jobs.features import reduce_file
from ..jobs.inputs import Options
from ..processes import exit_with
from ..registry.catalogue import Catalogue
from ..reports.methods import methods_paragraph
from .order import TEXT, Order
from .preview import for_the_page


def _tell(**news: Any) -> None:
    print(json.dumps(news), flush=True)


def run(order: Order, labelled: int) -> None:
    assert order.wanted
    source, catalogue, wanted = order.people.read_for(TEXT), Catalogue(order.models), order.wanted
    options = Options(
        cache=order.uploads, progress=lambda stage, share: _tell(stage=stage, share=share)
    )
    order.results.mkdir()
    features = order.results / "features.csv"
    record = reduce_file(
        source, features, catalogue, wanted.counted(labelled), options, lambda _: None
    )
    methods, scores = methods_paragraph(record, [record["model"]]), list[str]()
    if labels := order.labels():
        scores, methods = evaluate_file(
            source, labels, Design(), order.results, catalogue, wanted, options, lambda _: None
        )
    (order.results / "methods.txt").write_text(methods + "\n", "utf-8")
    files = sorted(order.results.iterdir())
    with zipfile.ZipFile(order.results / "fewdims.zip", "w") as archive:
        for file in files:
            archive.write(file, file.name)
    _tell(scores=scores, methods=methods, reason=record["model"]["reason"])


if __name__ == "__main__":
    exit_with(int(sys.argv[1]))
    import scipy.optimize  # noqa: F401  (now, while the visitor is still choosing)

    given = pickle.load(sys.stdin.buffer)  # from the server's own pipe, and never from an upload
    try:
        run(*given)
    except (InputError, MissingExtraError, OSError) as error:
        _tell(problem=for_the_page(str(error)))
    except Exception as error:
        _tell(problem=unexpected(error))
