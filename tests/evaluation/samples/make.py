"""Has RAGAS 0.4.3, DeepEval 4.3.1, Datasets 5.0.1 and pandas 3.1.2 write the files beside this one.

Run it in this folder, in an environment of its own that has them.
"""

import datasets
import deepeval.dataset
import ragas

ROWS = [
    (
        "When did the Skerry Point lighthouse open?",
        "The Skerry Point lighthouse opened in 1871.",
        [
            "The Skerry Point lighthouse opened in 1871.",
            'Its keeper\'s log, "Nordlys", is in Tromsø.\nIt is lost.',
        ],
    ),
    (
        "What does the ferry cost?",
        "The ferry costs 95 euros.",
        ["Fares rose in May.", "| Boat | Fare |\n|---|---|\n| Ferry | 12 euros |", "Dogs travel free."],
    ),
]

samples = [ragas.SingleTurnSample(user_input=q, response=a, retrieved_contexts=c) for q, a, c in ROWS]
current = ragas.EvaluationDataset(samples)
current.to_jsonl("ragas.jsonl")
current.to_csv("ragas.csv")
current.to_pandas().to_csv("ragas-pandas.csv")
current.to_pandas().to_json("ragas-pandas.json", orient="records")

# Before 0.2, a RAGAS data set was a Hugging Face one with these columns.
older = datasets.Dataset.from_list([{"question": q, "answer": a, "contexts": c} for q, a, c in ROWS])
older.to_json("ragas-older.jsonl")
older.to_csv("ragas-older.csv")

goldens = [deepeval.dataset.Golden(input=q, actual_output=a, retrieval_context=c) for q, a, c in ROWS]
for file_type in ("json", "jsonl", "csv"):
    deepeval.dataset.EvaluationDataset(goldens).save_as(file_type, ".", "deepeval")
