"""A contender that types into an open file, and waits for the language server's diagnostics."""

import json
import subprocess
import time
from pathlib import Path
from typing import Any

from benchmarks.model import BenchmarkError


class Editor:
    """Each repetition makes a mistake in one body, or mends it."""

    name = "rok"

    def __init__(self, rokc: Path, file: Path, right: str, wrong: str) -> None:
        self.server = subprocess.Popen(
            [rokc, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.uri = file.as_uri()
        text = file.read_text()
        self.texts = [text, text.replace(right, wrong, 1)]
        self.version = 0
        self.send("initialize", {"capabilities": {}}, id=1)
        self.receive()
        self.send("initialized", {})
        document = {"uri": self.uri, "languageId": "rok", "version": 0, "text": text}
        self.send("textDocument/didOpen", {"textDocument": document})
        self.await_diagnostics()

    def send(self, method: str, params: object, **fields: object) -> None:
        assert self.server.stdin
        body = json.dumps(
            {"jsonrpc": "2.0", "method": method, "params": params, **fields}
        ).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> Any:
        assert self.server.stdout
        if not (header := self.server.stdout.readline()):
            raise BenchmarkError(f"rokc lsp stopped with {self.server.wait()}")
        self.server.stdout.readline()
        return json.loads(self.server.stdout.read(int(header.split(b":")[1])))

    def await_diagnostics(self) -> None:
        while (params := self.receive()["params"])["uri"] != self.uri:
            pass
        errors = [it for it in params["diagnostics"] if it["severity"] == 1]
        if len(errors) != self.version % 2:
            raise BenchmarkError(f"edit {self.version} gave the errors {errors}")

    def seconds(self, repetitions: int) -> float:
        """Gives the time of the slower kind of edit."""
        spent = [0.0, 0.0]
        for _ in range(2 * repetitions):
            self.version += 1
            change = {
                "textDocument": {"uri": self.uri, "version": self.version},
                "contentChanges": [{"text": self.texts[self.version % 2]}],
            }
            start = time.perf_counter()
            self.send("textDocument/didChange", change)
            self.await_diagnostics()
            spent[self.version % 2] += time.perf_counter() - start
        return max(spent)

    def close(self) -> None:
        self.server.communicate()
