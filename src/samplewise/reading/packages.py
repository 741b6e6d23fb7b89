"""The files of other packages that pandas and scikit-learn read: Stata, SAS and libsvm."""

import io
import re
from dataclasses import replace

import pandas as pd

from samplewise.reading.limits import check_size
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.typed import columns_of, sheet_of_columns

STATA_OR_SAS = re.compile(
    rb"(?P<stata><stata_dta>|[f-s][\x01\x02]\x01\0)|(?P<xport>HEADER RECORD\*{7}LIB)|\0{12}\xc2\xea\x81`"
)
LIBSVM = re.compile(
    rb"(?:#.*\s+|[-+\d.]+\s*?\n)*+[-+]?[\d.,]+(?:e[-+]\d+)?(?:[ \t]+(?:qid|\d+):[-+\d.eE]+)+[ \t]*(?:[#\r\n]|$)"
)
_XPORT_ZERO = 16.0**-65
"""What pandas makes of a zero in SAS's transport format."""


def read_stata_or_sas(path: str, data: bytes, kind: str | None, options: ReadOptions) -> Sheet:
    try:
        if kind == "stata":
            frame = pd.read_stata(io.BytesIO(data))
        else:
            encoding = options.encoding or ("latin-1" if kind else "infer")
            frame = pd.read_sas(io.BytesIO(data), format=kind or "sas7bdat", encoding=encoding).replace(_XPORT_ZERO, 0)
    except Exception as error:  # A damaged file fails anywhere in these readers, with any kind of error.
        raise ValueError(f"{path} cannot be read as a Stata or SAS file ({error}). Export it as CSV.") from error
    check_size(path, *frame.shape)
    # Through text, a single-precision 0.1 becomes the 0.1 of a CSV, not 0.10000000149.
    singles = {name: values.to_numpy().astype(str).astype(float) for name, values in frame.select_dtypes("f4").items()}
    return sheet_of_columns(path, frame.assign(**singles).items(), options)


def read_libsvm(path: str, text: bytes, options: ReadOptions) -> Sheet:
    """It has no header, so its columns go by their position."""
    from sklearn.datasets import load_svmlight_file

    check_size(path, text.count(b"\n"))
    try:
        X, y = load_svmlight_file(io.BytesIO(text))
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{path} cannot be read as libsvm with one label a row ({error}). Correct it.") from error
    check_size(path, *X.shape)
    columns = ((f"column {j}", pd.Series(values)) for j, values in enumerate([y, *columns_of(X)], 1))
    sheet = sheet_of_columns(path, columns, replace(options, no_header=True))
    return replace(sheet, hint="A libsvm file has no names, and its label comes first: give --target 1.")
