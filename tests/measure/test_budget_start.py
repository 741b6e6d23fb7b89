import time

import pytest

from samplewise.measure.running.budget import Budget, Since


@pytest.mark.parametrize(("gone", "left"), [(100, 900), (600, 500)])
def test_the_start_of_a_command_counts_against_its_budget_up_to_a_half(gone, left):
    seconds = Since(1000)
    seconds.started = time.time() - gone
    assert Budget(seconds).seconds_left == pytest.approx(left, abs=20) and Budget(seconds).seconds == 1000
