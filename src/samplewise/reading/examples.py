"""The small tables that come with scikit-learn."""

from samplewise.core.words import nearest
from samplewise.reading.cells import fold
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet

EXAMPLES = ("diabetes", "iris", "wine", "breast-cancer", "digits")


def example_sheet(name: str) -> Sheet:
    """Its target is the column "target"."""
    from sklearn import datasets

    key = fold(name).replace("_", "-").replace(" ", "-")
    if key not in EXAMPLES:
        raise ValueError(f"There is no example named {name!r}. {nearest(name, EXAMPLES)}")
    frame = getattr(datasets, f"load_{key.replace('-', '_')}")(as_frame=True).frame
    return Sheet(f"The example {key}", frame, ReadOptions())
