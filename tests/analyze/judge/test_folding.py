import pytest

from gpu_inquest.analyze.judge.folding import fold


@pytest.mark.parametrize(
    ("cause", "effect", "folds"),
    [
        (("repair", False), ("software", False), True),
        (("repair", False), ("replace", False), False),
        (("configuration", True), ("software", False), False),
        (("configuration", True), ("configuration", True), True),
    ],
)
def test_what_a_cause_may_absorb(cause, effect, folds):
    drafts = [
        {"draft_id": number, "verdict": verdict, "advice": advice}
        for number, (verdict, advice) in enumerate([cause, effect])
    ]
    assert fold(drafts, {(1, 0)}, ()) == ({1: 0} if folds else {})
