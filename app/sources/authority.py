"""A site's authority, looked up by its domain."""

import tomllib
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from app.errors import StartupError

_Score = Annotated[float, Field(ge=0, le=1)]


class Authority(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    default: _Score = 0.5
    domains: dict[str, _Score] = {}

    @field_validator("domains")
    @classmethod
    def _as_hosts(cls, domains: dict[str, float]) -> dict[str, float]:
        return {name.lower().strip("*. ").removeprefix("www."): score for name, score in domains.items()}

    def of(self, host: str) -> float:
        """Returns the score of the longest listed ending: `nasa.gov.example.com` does not end in `gov`."""
        labels = host.split(".")
        endings = (".".join(labels[start:]) for start in range(len(labels)))
        return next((self.domains[ending] for ending in endings if ending in self.domains), self.default)


@lru_cache(maxsize=8)
def load_authority(path: Path | None) -> Authority:
    """Returns the operator's table, or else the built-in one. It is read once."""
    file = path or files("app.sources") / "authority.toml"
    try:
        return Authority.model_validate(tomllib.loads(file.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
        if isinstance(fault["input"], dict):
            cause += ' (a domain needs quotes, as in "nasa.gov" = 0.9)'
    except OSError as error:
        cause = error.strerror or str(error)
    except ValueError as error:
        cause = f"it is not TOML in UTF-8: {error}"
    raise StartupError(f"SYNTHESIS_AUTHORITY_FILE ({file}) cannot be used: {cause}")
