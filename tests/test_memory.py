"""What `Memory` itself decides."""

import pytest

from memkeeper import InputError


@pytest.mark.parametrize("verb", ["dream", "dream_prompt", "review", "undo", "status", "doctor"])
def test_a_shared_audience_cannot_use_what_deals_with_all_of_memory(home, verb):
    with pytest.raises(InputError, match="as the owner"):
        getattr(home.memory(audience="shared"), verb)()


def test_a_shared_audience_cannot_restore(home):
    with pytest.raises(InputError, match="as the owner"):
        home.memory(audience="shared").restore("k3f5a2xq7m")


def test_a_misspelt_audience_is_refused(home):
    with pytest.raises(InputError, match="no audience"):
        home.memory(audience="Shared")
