"""How often the checks on a table fire, where they should and where they should not, and what they cost.

python benchmarks/guards.py rates [SEEDS] [FIRST_SEED]
python benchmarks/guards.py seconds [ROWSxCOLUMNS ...]
"""

import sys
import time

import numpy as np
import pandas as pd

import samplewise as sw

ROWS = (300, 1_500)
SHAPES = ("500x20", "5000x20", "200000x20", "1000000x20", "5000x2000")


def normal(rng, rows, columns=6):
    return pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")


def plain(rng, rows, columns=6):
    X = normal(rng, rows, columns)
    return X, X.x0 + rng.normal(size=rows)


def classes(rng, rows, columns=6, cut=0.0):
    X, y = plain(rng, rows, columns)
    return X, (y > cut) * 1


def levels(rng, rows, counts, noise=1.0, one_hot=False):
    X = pd.DataFrame({f"c{j}": rng.integers(count, size=rows) for j, count in enumerate(counts)})
    y = sum(rng.normal(size=count)[X[name]] for name, count in zip(X, counts, strict=True))
    return pd.get_dummies(X.astype(str)) if one_hot else X, y + noise * rng.normal(size=rows)


def mixed(rng, rows):
    X, y = levels(rng, rows, [2, 3, 5], noise=0.2)
    age = rng.integers(20, 70, rows)
    return X.assign(age=age, pay=rng.lognormal(size=rows).round(1)), y + age / 10


def drawn_from_few(rng, rows, points):
    X, y = plain(rng, points, 3)
    drawn = rng.integers(points, size=rows)
    return X.iloc[drawn], y.iloc[drawn].to_numpy()


def smooth(rng, rows, columns):
    X = normal(rng, rows, columns)
    return X, np.sin(3 * X).sum(axis=1)


def copied(rng, table, rows, jitter=0.0):
    """The table, with random rows of it added until there are so many."""
    X, y = table
    drawn = rng.permutation(np.append(np.arange(len(X)), rng.integers(len(X), size=rows - len(X))))
    X = X.iloc[drawn].reset_index(drop=True)
    return X + jitter * rng.normal(size=X.shape) if jitter else X, np.asarray(y)[drawn]


def stamped(rng, table):
    X, y = table
    return X.assign(row=np.arange(len(X)), uid=[f"{n:x}" for n in rng.integers(2**60, size=len(X))]), y


def units(rng, rows, name, each=5, share=0.6, spell="P{}", even=True, traits=False, shuffled=True):
    """`share` of the target's variance belongs to the unit."""
    count = rows // each
    unit = np.arange(rows) // each if even else np.sort(rng.integers(count, size=rows))
    X = normal(rng, rows) * (0.3 if traits else 1) + traits * rng.normal(size=(count, 6))[unit]
    X[name] = [spell.format(n) for n in unit] if spell else 1_000 + 7 * unit
    y = share**0.5 * rng.normal(size=count)[unit] + (1 - share) ** 0.5 * rng.normal(size=rows)
    order = rng.permutation(rows) if shuffled else np.arange(rows)
    return X.iloc[order], y[order]


def growing(rng, rows):
    """Age explains most of the weight, and the animal most of the rest."""
    animal, age = np.divmod(np.arange(rows), 6)
    y = 2 * age + rng.normal(size=rows)[animal] + rng.normal(0, 0.5, rows)
    return pd.DataFrame({"tag": animal, "age": age, "feed": rng.integers(4, size=rows)[animal]}), y


def category(rng, rows, name, count, spell=None, skew=0.0):
    shares = np.arange(1.0, count + 1) ** -skew
    level = rng.choice(count, rows, p=shares / shares.sum())
    words = ["".join(rng.choice(list("abcdefgh"), 7)) for _ in range(count)]
    X, y = plain(rng, rows)
    X[name] = level if spell is None else [spell.format(n=n, word=words[n]) for n in level]
    return X, y + 2 * rng.normal(size=count)[level]


def quantity(rng, rows):
    X, y = plain(rng, rows)
    X = X.assign(age=rng.integers(18, 90, rows), pay=rng.lognormal(10, 1, rows).round(), hour=np.arange(rows) % 24)
    return X, y + X.age / 10 + np.log(X.pay) + 2 * np.sin(X.hour / 4)


def dated(rng, table, drift=None, unix=False):
    X, y = table
    day = rng.permutation(len(X))
    when = 1_600_000_000 + 86_400 * day if unix else pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")
    return X.assign(when=when), y if drift is None else y + drift(np.arange(len(X)) / len(X))[day]


def visits(rng, rows):
    """Each patient's visits are days apart, and nothing drifts."""
    X, y = units(rng, rows, "patient", shuffled=False)
    day = rng.integers(1_000, size=rows)[np.arange(rows) // 5] + rng.integers(10, size=rows)
    return X.assign(when=pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")), y


def with_column(table, make):
    X, y = table
    return X.assign(late=make(np.asarray(y))), y


def flipped(rng, y, share):
    return np.where(rng.random(len(y)) < share, 1 - y, y)


def oversampled(rng, rows, columns=6, between=True, ratio=1.0, decimals=4):
    X, y = classes(rng, rows, columns, cut=1.7)
    rare = X[y == 1].to_numpy()
    own = rng.integers(len(rare), size=int(ratio * (y == 0).sum()) - len(rare))
    nearest = np.argsort(((rare[:, None] - rare) ** 2).sum(axis=2), axis=1)[own, rng.integers(1, 6, len(own))]
    new = rare[own] + between * rng.random((len(own), 1)) * (rare[nearest] - rare[own])
    return np.vstack([X, new]).round(decimals), np.append(y, np.ones(len(own), int))


def exactly_linear(rng, rows):
    X = normal(rng, rows)
    return X, 30 * X.x0 + X.x1 - X.x2


# Each has the kinds of finding that are right, and a function of a generator and the number of rows.
CASES = {
    "independent rows": ("", plain),
    "2 columns, no noise": ("", lambda r, n: smooth(r, n, 2)),
    "1 column, no noise": ("", lambda r, n: smooth(r, n, 1)),
    "a rare class": ("", lambda r, n: classes(r, n, 3, 1.2)),
    "3 yes-or-no columns": ("", lambda r, n: levels(r, n, [2] * 3)),
    "10 yes-or-no columns, no noise": ("", lambda r, n: levels(r, n, [2] * 10, 0)),
    "4 categories as 0/1 columns, no noise": ("", lambda r, n: levels(r, n, [4, 5, 6, 7], 0, True)),
    "categories and rounded numbers": ("", mixed),
    "categories and one measurement": (
        "",
        lambda r, n: with_column(levels(r, n, [4, 6, 9], 0.1), lambda y: r.random(n)),
    ),
    "draws from 20 points": ("", lambda r, n: drawn_from_few(r, n, 20)),
    "two stray copies": ("", lambda r, n: copied(r, plain(r, n - 2), n)),
    "makes: 60 words": ("", lambda r, n: category(r, n, "make", 60, "{word}", skew=1)),
    "districts: 40 codes": ("", lambda r, n: category(r, n, "district", 40, "D{n}")),
    "district_id: 40 numbers": ("", lambda r, n: category(r, n, "district_id", 40)),
    "age, pay and hour": ("", quantity),
    "patient_id, unrelated targets": ("", lambda r, n: units(r, n, "patient_id", share=0)),
    "a date without drift": ("", lambda r, n: dated(r, plain(r, n))),
    "a feature with correlation 0.99": ("", lambda r, n: with_column(plain(r, n), lambda y: y + r.normal(0, 0.2, n))),
    "a feature right in 90% of rows": ("", lambda r, n: with_column(classes(r, n), lambda y: flipped(r, y, 0.1))),
    "an exact linear target": ("", exactly_linear),
    "each row about 3 times": ("copies", lambda r, n: copied(r, classes(r, n // 3), n)),
    "5% copies": ("copies", lambda r, n: copied(r, plain(r, n - n // 20), n)),
    "copies behind a row number": ("copies left-out", lambda r, n: stamped(r, copied(r, classes(r, n // 3), n))),
    "copies, categories and rounded numbers": ("copies", lambda r, n: copied(r, mixed(r, n // 3), n)),
    "copies, 14 yes-or-no columns": ("copies", lambda r, n: copied(r, levels(r, n // 3, [2] * 14), n)),
    "near copies, jitter 0.001": ("copies", lambda r, n: copied(r, classes(r, n // 3), n, 0.001)),
    "near copies, jitter 0.05": ("copies", lambda r, n: copied(r, classes(r, n // 3), n, 0.05)),
    "near copies, jitter 0.1, 50 columns": ("copies", lambda r, n: copied(r, classes(r, n // 3, 50), n, 0.1)),
    "10% near copies, jitter 0.01": ("copies", lambda r, n: copied(r, plain(r, n - n // 10), n, 0.01)),
    "patient_id, correlation 0.6": ("grouped", lambda r, n: units(r, n, "patient_id", even=False)),
    "patient_id, correlation 0.25": ("grouped", lambda r, n: units(r, n, "patient_id", share=0.25)),
    "unnamed numbers in runs": ("grouped", lambda r, n: units(r, n, "mrn", spell=None, shuffled=False)),
    "unnamed codes with traits": ("grouped", lambda r, n: units(r, n, "mrn", even=False, traits=True)),
    "unnamed codes, 3 rows each": ("grouped", lambda r, n: units(r, n, "mrn", 3)),
    "unnamed numbers, a stronger effect of age": ("grouped", growing),
    "visits with dates, no drift": ("grouped", visits),
    "a trend, correlation 0.4": ("timed", lambda r, n: dated(r, plain(r, n), lambda t: 2.1 * t)),
    "a season": ("timed", lambda r, n: dated(r, plain(r, n), lambda t: 1.5 * np.sin(25 * t))),
    "a random walk, Unix time": (
        "timed",
        lambda r, n: dated(r, plain(r, n), lambda t: r.normal(size=n).cumsum(), True),
    ),
    "the class, 2% slips": ("leak", lambda r, n: with_column(classes(r, n), lambda y: flipped(r, y, 0.02))),
    "an amount for one class only": (
        "leak",
        lambda r, n: with_column(classes(r, n), lambda y: y * r.lognormal(size=n)),
    ),
    "the target in other units": ("leak", lambda r, n: with_column(plain(r, n), lambda y: np.exp(y).round(2))),
    "SMOTE": ("oversampled", oversampled),
    "SMOTE to half, 30 columns": ("oversampled", lambda r, n: oversampled(r, n, 30, ratio=0.5)),
    "SMOTE, 3 columns": ("oversampled", lambda r, n: oversampled(r, n, 3)),
    "one class repeated": ("copies oversampled", lambda r, n: oversampled(r, n, between=False)),
}


def rates(seeds=100, first=1_000):
    print(f"| table | should find | right at {ROWS[0]} rows | at {ROWS[1]:,} | else found |\n{'| --- ' * 5}|")
    for name, (expected, make) in CASES.items():
        found = [
            [
                {each.kind for each in sw.Table(*make(np.random.default_rng(seed), rows)).remarks}
                for seed in range(first, first + seeds)
            ]
            for rows in ROWS
        ]
        right = (f"{np.mean([kinds == set(expected.split()) for kinds in each]):.0%}" for each in found)
        others = set().union(*(kinds for each in found for kinds in each)) - set(expected.split())
        print(f"| {name} | {expected or 'nothing'} | {' | '.join(right)} | {', '.join(sorted(others))} |", flush=True)


def timed(work):
    started = time.process_time()
    return work(), time.process_time() - started


def seconds(*shapes):
    """CPU seconds of the checks, on a clean table and on one where near copies call for a search of all rows."""
    print(f"| rows x columns | checks | with near copies | default analyze |\n{'| --- ' * 4}|")
    sw.analyze(None, *classes(np.random.default_rng(0), 200))  # loads and compiles what every run needs
    for shape in shapes or SHAPES:
        rng, (rows, columns) = np.random.default_rng(0), map(int, shape.split("x"))
        X, y = classes(rng, rows, columns - 4)
        near = copied(rng, (X[: rows // 2], y[: rows // 2]), rows, 0.01)
        extra = {"id": np.arange(rows), "town": rng.choice(list("abcde"), rows), "age": rng.integers(18, 90, rows)}
        X = dated(rng, (X.assign(**extra), y), unix=True)[0].assign(when=1_600_000_000 + rng.permutation(rows))
        table, clean = timed(lambda X=X, y=y: sw.Table(X, y))
        search = timed(lambda near=near: sw.Table(*near))[1]
        print(f"| {shape} | {clean:.2f} | {search:.2f} |", end=" ", flush=True)
        print(f"{timed(lambda table=table: sw.analyze(None, table))[1]:.1f} |", flush=True)


if __name__ == "__main__":
    job, *arguments = sys.argv[1:] or ["rates"]
    rates(*map(int, arguments)) if job == "rates" else seconds(*arguments)
