import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.revisions.changes.difference import differences
from app.revisions.changes.regions import type_of
from app.revisions.changes.unified import unified_diff
from app.revisions.outline import outline_of

PIECES = [
    *("# One\n", "## Two\n", "## Three\n", "Setext\n---\n", "```\n", "- item\n", "def f():\n"),
    *("A sentence that is long enough. ", "Another one, just as long as that. ", "Short. ", "word"),
    *("\n", "\n\n", "\n\n", "\r\n", "\r", " ", "\ufeff", "\u2028", "\x0c", "é🙂"),
]
drafts = st.lists(st.sampled_from(PIECES), max_size=30)


@st.composite
def two_drafts(draw):
    old = draw(drafts)
    first, second = sorted(draw(st.integers(0, len(old))) for _ in range(2))
    moved = old[first:second] + old[:first] + old[second:]
    edited = moved[:first] + draw(drafts)[:4] + moved[first + draw(st.integers(0, 2)) :]
    return "".join(old), "".join(draw(st.sampled_from([moved, edited, draw(drafts)])))


def without(text, spans):
    kept, place = [], 0
    for start, end in sorted(span for span in spans if span.start < span.end):
        assert start >= place
        kept.append(text[place:start])
        place = end
    return "".join(kept) + text[place:]


def found(old, new, **options):
    return [
        (type_of(each, old, new), each.old.of(old).strip(), each.new.of(new).strip())
        for each in differences(outline_of(old, **options), outline_of(new, **options))
    ]


@settings(max_examples=500)
@given(two_drafts(), st.booleans())
def test_every_differing_character_is_in_one_change(pair, is_code):
    old, new = pair
    spans = differences(outline_of(old, is_code=is_code), outline_of(new, is_code=is_code))
    assert without(old, [each.old for each in spans]) == without(new, [each.new for each in spans])
    assert all(each.moved or each.old.of(old) != each.new.of(new) for each in spans)


@given(two_drafts())
def test_patch_applies_the_diff(tmp_path, pair):
    old, new = pair
    (tmp_path / "draft").write_bytes(old.encode())
    diff = unified_diff(old, new, 0, 1)
    subprocess.run(["patch", "-s", "-F0", tmp_path / "draft"], input=diff.encode(), check=True)
    assert (tmp_path / "draft").read_bytes() == new.encode()


A, B, C = (
    "## A\n\nApples keep. They are red.\n\n",
    "## B\n\nBerries spoil in a day.\n\n",
    "## C\n\nCherries have stones.\n\n",
)


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (A + C, [("deletion", B.strip(), "")]),
        (A.replace("red", "green") + B + C, [("modification", "They are red.", "They are green.")]),
        (A.replace(" They are red.", "") + B + C, [("deletion", "They are red.", "")]),
        (A + "Pears too.\n\n" + B + C, [("addition", "", "Pears too.")]),
        (C + A + B, [("restructure", C.strip(), C.strip())]),
        (A + B.replace("## B", "## Soft") + C, [("modification", "## B", "## Soft")]),
        (
            A + "## D\n\nDates dry well.\n\n" + C,
            [("deletion", B.strip(), ""), ("addition", "", "## D\n\nDates dry well.")],
        ),
        (
            C.replace("stones", "pits") + A + B,
            [
                ("restructure", "## C", "## C"),
                ("modification", "Cherries have stones.", "Cherries have pits."),
            ],
        ),
    ],
)
def test_each_change_has_its_type_and_text(new, expected):
    assert found(A + B + C, new) == expected


def test_three_edits_to_one_huge_paragraph_are_three_changes():
    old = " ".join(f"Rule {number} holds here." for number in range(21_000))
    new = old.replace("Rule 7 h", "Rule 7 never h").replace("Rule 9000 holds here. ", "") + " The end."
    assert [kind for kind, _, _ in found(old, new)] == ["modification", "deletion", "addition"]


@pytest.mark.parametrize(
    ("draft", "titles"),
    [
        ("# A\n\n```sh\n# no heading\n\nls\n```\n\n## B\ntext", ["A", "B"]),
        ("\ufeff# A\r\n\r\nLong\r\ntitle\r\n---\r\n", ["A", "Long title"]),
        ("---\ntitle: x\n---\n\n# A\n\n> # quoted\n", ["", "A"]),
        ("Only prose.", [""]),
    ],
)
def test_sections_follow_the_real_headings(draft, titles):
    assert [section.title for section in outline_of(draft).sections] == titles


def test_code_has_definitions_and_no_headings():
    code = "# comment\nimport os\n\n@cache\ndef load():\n    # step\n    pass\n"
    assert [section.title for section in outline_of(code, is_code=True).sections] == ["", "load"]
