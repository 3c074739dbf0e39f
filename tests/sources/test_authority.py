import pytest

from app.errors import StartupError
from app.sources.authority import load_authority


@pytest.mark.parametrize(
    ("fields", "authority"),
    [
        ({"url": "https://www.noaa.gov/tides"}, 0.9),
        ({"site": "OX.ac.uk"}, 0.85),
        ({"url": "https://noaa.gov.example.com/"}, 0.5),
        ({"url": "https://someone.academia.edu/"}, 0.35),
        ({"url": "https://www.noaa.gov/", "authority": 0}, 0),
        ({"site": "The Harbour Times"}, None),
        ({}, None),
    ],
)
def test_authority(read, fields, authority):
    assert read(**fields).authority == authority


def test_an_operators_table_replaces_the_built_in_one(read, settings, tmp_path):
    settings.authority_file = tmp_path / "ours.toml"
    settings.authority_file.write_text('default = 0.1\n[domains]\n"*.Port.example" = 1', encoding="utf-8-sig")
    assert [read(site=site).authority for site in ("wiki.port.example", "noaa.gov")] == [1, 0.1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        ("{}", "not TOML"),
        ("default = 2", "default: "),
        ("[domains]\na.org = 1", "quotes"),
    ],
)
def test_a_broken_table_names_its_fault(tmp_path, content, cause):
    if content:
        (tmp_path / "ours.toml").write_text(content)
    with pytest.raises(StartupError, match=f"SYNTHESIS_AUTHORITY_FILE.*{cause}"):
        load_authority(tmp_path / "ours.toml")
