from hypothesis import given, settings
from hypothesis import strategies as st

from app.revisions.changes.log import change_log
from app.revisions.changes.reversal import undo
from app.revisions.outline import outline_of

BLOCKS = [
    "## Auth",
    "## Storage",
    "Tokens never expire. Keys are rotated every month by the platform team.",
    "Tokens expire daily. Keys are rotated every month by the platform team.",
    "Files lie in one bucket, under the hash of their content.",
    "- size\n- rate",
    "- size\n- count\n- rate",
]
drafts = st.lists(st.sampled_from(BLOCKS), min_size=1, unique=True).map(
    lambda blocks: "\n\n".join(blocks) + "\n"
)


def undone(old, new, current=None, pick=slice(None)):
    log = change_log(outline_of(old), outline_of(new), 1)
    draft, overwritten = undo(log[pick], log, outline_of(new), outline_of(current or new))
    return None if overwritten else draft


@settings(max_examples=300)
@given(drafts, drafts)
def test_undoing_every_change_gives_the_old_draft(old, new):
    assert undone(old, new) == old


def test_one_change_is_undone_and_the_others_stay():
    old, new = "One is red. Two.\n\nThree.\n\nFour is big.\n", "One is blue. Two.\n\nFour is small.\n"
    assert undone(old, new, f"Zero.\n\n{new}", slice(1)) == "Zero.\n\nOne is red. Two.\n\nFour is small.\n"


def test_deleted_text_comes_back_only_once():
    old, new = "One. Two. Three.\n", "One. Three.\n"
    assert (undone(old, new, "One. Three. Four.\n"), undone(old, new, old)) == (
        "One. Two. Three. Four.\n",
        None,
    )
