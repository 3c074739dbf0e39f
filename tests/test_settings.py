from pathlib import Path

from app.settings import Settings


def test_every_setting_is_in_the_docs():
    docs = "".join(page.read_text() for page in (Path(__file__).parents[1] / "docs").glob("*.md"))
    names = [
        field.validation_alias or f"SYNTHESIS_{name.upper()}" for name, field in Settings.model_fields.items()
    ]
    assert [name for name in names if name not in docs] == []
