import pytest

from app.errors import StartupError
from app.judges.panel import Judges
from app.settings import Settings

BRIDGE = "The harbour bridge was opened to traffic in March 1932."


def test_a_paraphrase_is_nearer_than_another_topic(judges):
    bridge, paraphrase, other = judges.embed([BRIDGE, "Cars first crossed the bridge in 1932.", "Cats purr."])
    assert bridge @ bridge == pytest.approx(1, abs=1e-4)
    assert bridge @ paraphrase > 0.5 > 0.2 > bridge @ other


def test_relevance_is_positive_only_for_the_passage_that_answers(judges):
    question = "When did the harbour bridge open?"
    answering, other = judges.relevance([(question, BRIDGE), (question, "Cats purr.")])
    assert answering > 0 > other


def test_entailment_tells_its_three_labels_apart(judges):
    hypotheses = ["The bridge opened in 1932.", "The bridge was painted grey.", "The bridge never opened."]
    follows, open_question, denies = judges.entailment([(BRIDGE, text) for text in hypotheses])
    assert min(follows.entailment, open_question.neutral, denies.contradiction) > 0.5


def test_the_reader_points_at_the_answer_in_code_points(judges):
    passage = f"日本 😀 {BRIDGE}"
    [reading] = judges.read("When did the bridge open?", [passage])
    assert passage[reading.start : reading.end] == "March 1932"


def test_empty_and_huge_inputs_are_judged(judges):
    assert judges.relevance([]) == judges.entailment([]) == judges.read("Why?", []) == []
    assert len(judges.embed(["", "word " * 100_000])) == 2
    assert len(judges.entailment([("word " * 100_000, "")])) == 1
    assert judges.read("Why?", [""])[0].end == 0


def test_a_judge_that_cannot_be_had_stops_the_start(tmp_path):
    with pytest.raises(StartupError, match=r"could not be had.*model\.safetensors"):
        Judges(Settings(similarity_judge=str(tmp_path), judges_dir=tmp_path / "judges"))
