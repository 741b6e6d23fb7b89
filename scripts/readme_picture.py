"""Draws the README's picture: python scripts/readme_picture.py"""

from pathlib import Path

from samplewise.cli.main import main

picture = Path(__file__).parents[1] / "docs" / "digits.png"
main(["analyze", "--example", "digits", "--plot", str(picture)])
