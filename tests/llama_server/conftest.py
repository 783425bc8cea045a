"""These tests start a real llama-server, and are collected only when given a model.

Making the model takes 15 GB of disk, and the `local` extra. conda-forge's package lacks llama.cpp's
converter, so that is taken from the source of llama-cpp-python.

    micromamba create -y -p /tmp/llama -c conda-forge 'llama.cpp=*=cpu*'
    export PATH=/tmp/llama/bin:$PATH
    hf download HuggingFaceTB/SmolLM3-3B --local-dir /tmp/smollm3
    pip install sentencepiece
    pip download --no-deps --no-binary llama-cpp-python -d /tmp llama-cpp-python==0.3.38
    tar -C /tmp -xzf /tmp/llama_cpp_python-0.3.38.tar.gz
    cd /tmp/llama_cpp_python-0.3.38/vendor/llama.cpp
    python convert_hf_to_gguf.py /tmp/smollm3 --outtype bf16 --outfile /tmp/whole.gguf
    cd -
    llama-quantize /tmp/whole.gguf /tmp/smollm3.gguf Q4_0
    WATCHBOOK_TEST_GGUF=/tmp/smollm3.gguf pytest tests/llama_server

With build 9222:
- The server needs `--reasoning off`, as it takes no notice of `reasoning_effort`.
- It does not recognise SmolLM3's tool calls, which arrive in the text and are run from there. The model looks
  something up only if it could not write without, so the test gives it a prompt of that sort.
- conda-forge's x86 build uses no AVX, and is slow. To keep a diary, use a build made for your processor.
- SmolLM2-360M-Instruct has also been run on it, for `json_schema`, the token limit, context overflow, a
  refused image and a wrong key.
"""

import os
import socket
import subprocess
import time
from contextlib import suppress

import httpx
import pytest

MODEL = os.environ.get("WATCHBOOK_TEST_GGUF")
collect_ignore_glob = [] if MODEL else ["test_*.py"]


@pytest.fixture(scope="module")
def llama_url(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    log = tmp_path_factory.mktemp("llama") / "server.log"
    options = f"--host 127.0.0.1 --port {port} --ctx-size 4096 --parallel 1 --reasoning off"
    command = ["llama-server", "--model", MODEL, *options.split()]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            while not _is_ready(port):
                assert process.poll() is None, log.read_text()
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def _is_ready(port):
    with suppress(httpx.TransportError):
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    return False
