"""Checks with a language model as judge: python -m benchmarks.checker.model_judge FOLDER

Each prompt is written to FOLDER/NAME.prompt, and its reply is taken from NAME.reply. So run it, have the
model answer the prompts, and run it again.
"""

import json
import sys
from pathlib import Path

from app.judges.panel import Judges
from app.settings import Settings
from benchmarks.checker import data
from benchmarks.checker.quality import print_work, whole_reply
from harness.scripted import Scripted


def replies_in(folder, name, missing):
    numbers = iter(range(1_000))

    def reply(asked):
        path = folder / f"{name}-{next(numbers)}.reply"
        if path.exists():
            return path.read_text(encoding="utf-8")
        missing.append(path)
        prompt = f"{asked.system}\n\n{asked.user}\n\nThe reply's schema: {json.dumps(asked.schema)}\n"
        path.with_suffix(".prompt").write_text(prompt, encoding="utf-8")
        return {name: [] for name in asked.schema["required"]}

    return reply


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    judges, cases, rows, missing = Judges(Settings()), data.work_documents("aside")[::2], [], []
    for number, case in enumerate(cases):
        run = Scripted(replies_in(folder, f"reply{number:02}", missing)).run(judges)
        rows += whole_reply(case, case.texts[0], run, judge="model")
    if missing:
        raise SystemExit(f"{len(missing)} prompts in {folder} have no reply yet.")
    print_work(f"Work documents, {len(cases)} whole replies", rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
