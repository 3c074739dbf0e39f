"""How often the verdict on an instance is that of the schema's maintainers.

python -m benchmarks.schemas DATA_FOLDER

Data: schemas.jsonl, from SchemaStore and its contributors (Apache-2.0).
"""

import json
import sys
from collections import Counter
from pathlib import Path

import jsonschema

from app.errors import InvalidRequest
from app.proposals.validation.bounded import validate_bounded
from app.proposals.validation.reading import check_schema


def schema_rows(folder):
    return [json.loads(line) for line in (Path(folder) / "schemas.jsonl").read_bytes().splitlines()]


def second_opinion(schema, instance):
    """By the `jsonschema` package, which shares no code with the service's validator."""
    draft = jsonschema.validators.validator_for(schema)
    return draft(schema, format_checker=draft.FORMAT_CHECKER).is_valid(instance)


def main(folder):
    rows, tally = schema_rows(folder), Counter()
    for row in rows:
        try:
            check_schema(row["schema"])
            refused = False
        except InvalidRequest as error:
            print(f"{row['id']}: refused. {error.detail}")
            refused = True
        for label in ("valid", "invalid"):
            for instance in row[label]:
                faults = validate_bounded(row["schema"], instance).violations
                agrees = not refused and bool(faults) == (label == "invalid")
                tally[label] += 1
                tally[label, "service"] += agrees
                tally[label, "peer"] += second_opinion(row["schema"], instance) == (label == "valid")
                if not agrees:
                    print(f"{row['id']}: labelled {label}. {[(f.path, f.demand) for f in faults[:3]]}")
    print(f"{len(rows)} schemas\n")
    print("| Labelled | Instances | The service agrees | `jsonschema` agrees |\n|---|---|---|---|")
    for label in ("valid", "invalid"):
        print(f"| {label} | {tally[label]} | {tally[label, 'service']} | {tally[label, 'peer']} |")


if __name__ == "__main__":
    main(sys.argv[1])
