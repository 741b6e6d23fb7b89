"""Numbers as the user wrote them: 0.1 is one tenth, not the float nearest to it."""

from decimal import Decimal
from fractions import Fraction
from numbers import Rational

import numpy as np


def rational(value: object) -> Fraction:
    """A number, or text such as "1/10", exactly. A float is read as the decimal that it prints as."""
    if isinstance(value, bool | np.bool_):
        return Fraction(int(value))
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    text = str(value)
    try:
        if "/" in text:
            return Fraction(text.replace(" ", ""))
        # Expanding an exponent such as 1e999999999 would take hours.
        if abs(Decimal(text).adjusted()) < 400:
            return Fraction(Decimal(text))
    except (ArithmeticError, ValueError):
        pass
    raise ValueError(f"{value!r} is not a finite number or a fraction such as '1/10'.")
