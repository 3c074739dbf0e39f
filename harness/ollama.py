"""A real Ollama with SmolLM2, on a free loopback port. `python -m harness.ollama` only sets it up.

    with ollama() as server:
        run = run_with(client, judges, **server.settings("anthropic"))

Tests marked `ollama` import the fixture `ollama_server`. The program is the one on PATH, or else
conda-forge's, installed with micromamba. It and the model are kept in .tools/.
"""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from filelock import FileLock
from huggingface_hub import snapshot_download

from harness.servers import free_port

_TOOLS = Path(__file__).parent.parent / ".tools"
_PACKAGE = "ollama=0.24.0=cpu*"
_WEIGHTS = "HuggingFaceTB/SmolLM2-360M-Instruct"
_MODEL = "smol"
_CHAT_TEMPLATE = """{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""


@dataclass(frozen=True)
class Server:
    url: str

    def settings(self, provider="ollama"):
        """Keywords for `Settings` that reach the model through this provider's adapter."""
        return {
            "model": f"{provider}:{_MODEL}",
            "ollama_host": self.url,
            "openai_base_url": f"{self.url}/v1",
            "anthropic_base_url": self.url,
            "max_context_tokens": 5_000,  # of the model's 8,192
            "max_output_tokens": 700,
            "model_timeout_seconds": 600,
        }


@contextmanager
def ollama():
    _TOOLS.mkdir(exist_ok=True)
    with FileLock(_TOOLS / "ollama.lock"):
        program = _program()
    url = f"http://127.0.0.1:{free_port()}"
    environment = os.environ | {
        "HOME": str(_TOOLS / "ollama-home"),
        "OLLAMA_HOST": url,
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_CONTEXT_LENGTH": "8192",
    }
    with (_TOOLS / "ollama.log").open("w") as log:
        process = subprocess.Popen([program, "serve"], env=environment, stdout=log, stderr=log)
    try:
        _wait_for(url, process)
        with FileLock(_TOOLS / "ollama.lock"):
            if httpx.post(f"{url}/api/show", json={"model": _MODEL}, timeout=60).status_code == 404:
                _create_model(program, environment)
        yield Server(url)
    finally:
        process.terminate()
        process.wait()


@pytest.fixture(scope="module")
def ollama_server():
    with ollama() as server:
        yield server


def _program():
    installed = _TOOLS / "ollama" / "bin" / "ollama"
    if installed.exists():
        return installed
    if found := shutil.which("ollama"):
        return found
    if not shutil.which("micromamba"):
        raise RuntimeError("Install Ollama, or micromamba to have it fetched from conda-forge.")
    subprocess.run(
        ["micromamba", "create", "-qy", "-p", _TOOLS / "ollama", "-c", "conda-forge", _PACKAGE], check=True
    )
    return installed


def _wait_for(url, process):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        try:
            httpx.get(f"{url}/api/version", timeout=60)
            return
        except httpx.TransportError:
            time.sleep(0.1)
    raise RuntimeError(f"Ollama did not start; see {_TOOLS / 'ollama.log'}.")


def _create_model(program, environment):
    with tempfile.TemporaryDirectory() as folder:
        weights = Path(folder, "weights")
        files = [
            "config.json",
            "model.safetensors",
            "tokenizer.json",
            "tokenizer_config.json",
            "special_tokens_map.json",
        ]
        snapshot_download(_WEIGHTS, local_dir=weights, allow_patterns=files)
        modelfile = Path(folder, "Modelfile")
        # Its threads wait for each other, so it crawls when the service needs one of their cores.
        threads = max(1, min(4, os.cpu_count() - 1))
        modelfile.write_text(
            f'FROM {weights}\nTEMPLATE """{_CHAT_TEMPLATE}"""\n'
            f"PARAMETER stop <|im_end|>\nPARAMETER num_thread {threads}\n"
        )
        subprocess.run(
            [program, "create", _MODEL, "-q", "q8_0", "-f", modelfile], env=environment, check=True
        )


if __name__ == "__main__":
    with ollama():
        print("Ollama and its model are ready.")
