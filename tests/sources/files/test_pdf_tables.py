from itertools import accumulate

from app.sources.files.pdf_pages import Page, TextRun
from app.sources.files.pdf_tables import PdfTable, tables_and_lines


def read(*runs):
    return [
        [[" ".join(line.text for line in cell) for cell in row] for row in part.rows]
        if isinstance(part, PdfTable)
        else part.text
        for part in tables_and_lines(Page(0, 800, list(runs)))
    ]


def run(text, left, y):
    lefts = list(accumulate((5 * len(word) + 5 for word in text.split()[:-1]), initial=left))
    return TextRun(text, left, left + 5 * len(text), y, 10, lefts)


def test_a_word_that_ends_before_the_first_column_joins_it():
    rows = [
        (run(f"{name} deck", 100, y), run("fore", 200, y), run("9", 300, y))
        for name, y in (("Top", 100), ("Low", 112))
    ]
    hanging = TextRun("12 Cabins over the engine room", 85, 220, 124, 10, [85, 100, 135, 160, 180, 200])
    [table] = read(*rows[0], *rows[1], hanging, run("7", 300, 124))
    assert table[2] == ["12 Cabins over the engine", "room", "7"]


def test_justified_lines_with_wide_spaces_are_no_table():
    def line(words, gap, y):
        lefts = accumulate((5 * len(word) + gap for word in words), initial=72)
        return [run(word, left, y) for word, left in zip(words, lefts, strict=False)]

    first, second = (
        ["Packages", "must", "use", "the", "value"],
        ["established", "by", "that", "program", "here"],
    )
    assert read(*line(first, 22, 100), *line(second, 13, 112)) == first + second
