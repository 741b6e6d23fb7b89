"""Rebuild src/samplewise/insight/hindsight/learned/lessons.json from the stored hindsight set and LCDB.

python scripts/fit_advice.py CURVES.parquet

The file of LCDB's curves is the one that fit_forecast.py takes.
"""

import argparse
import json
from pathlib import Path

from hindsight.borrowed import read_borrowed
from hindsight.cases import cases_of
from hindsight.store import read_samples
from hindsight.training import fit_lessons
from networks import as_plain

LEARNED = Path(__file__).parents[1] / "src/samplewise/insight/hindsight/learned/lessons.json"
CREDIT = "Fitted on curves of Rdatasets tables, and on LCDB 1.0 (MIT licence). See NOTICE.txt."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("curves", type=Path)
    borrowed, cases = read_borrowed(parser.parse_args().curves), cases_of(list(read_samples()))
    lessons = fit_lessons(cases, borrowed)
    gaps = {"gap_weights": lessons.gap_weights.tolist(), "gap_stretch": lessons.gap_stretch}
    plain = {"credit": CREDIT, **gaps, **as_plain(lessons.falls)}
    LEARNED.write_text(json.dumps(plain, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
