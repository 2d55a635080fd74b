import pytest
from fuzzing import attempt


@pytest.mark.parametrize("first", range(0, 600, 200))
def test_odd_input_is_played_or_refused(first):
    ends = [attempt(seed)[1] for seed in range(first, first + 200)]
    assert 50 <= ends.count("played") < 200
