"""Drives `rokc lsp` with the client of pygls. The arguments are the server's command."""

import asyncio
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

FILE = Path("main.rok").absolute()
PRELUDE = "use rok::bare::mlir::__mlir_op;\n"


class Editor(LanguageClient):
    def __init__(self) -> None:
        super().__init__("test", "1")
        self.edits = 0
        self.published: asyncio.Queue[types.PublishDiagnosticsParams] = asyncio.Queue()

        @self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def keep(params: types.PublishDiagnosticsParams) -> None:
            self.published.put_nowait(params)

    async def edit(self, line: str) -> Sequence[types.Diagnostic]:
        self.edits += 1
        uri, text = FILE.as_uri(), PRELUDE + line
        if self.edits == 1:
            item = types.TextDocumentItem(uri, "rok", self.edits, text)
            self.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            self.text_document_did_change(
                types.DidChangeTextDocumentParams(
                    types.VersionedTextDocumentIdentifier(self.edits, uri),
                    [types.TextDocumentContentChangeWholeDocument(text)],
                )
            )
        while (params := await self.published.get()).version != self.edits:
            pass
        return params.diagnostics

    async def offers(self, line: str) -> list[str]:
        await self.edit(line)
        items = await self.text_document_completion_async(
            types.CompletionParams(
                types.TextDocumentIdentifier(FILE.as_uri()),
                types.Position(1, len(line)),
            )
        )
        assert isinstance(items, Sequence)
        return [item.label for item in items]


def children(process: int | str) -> list[str]:
    lists = Path(f"/proc/{process}/task").glob("*/children")
    return [child for each in lists for child in each.read_text().split()]


def addition(op: str, second: str) -> str:
    return f'println("😀"); unsafe {{ __mlir_op::<"{op}", i32>(1, {second}); }}'


async def main() -> None:
    editor = Editor()
    await editor.start_io(*sys.argv[1:])
    await editor.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    editor.initialized(types.InitializedParams())

    mistake = addition("arith.addi", "2.0")
    [error] = await editor.edit(mistake)
    assert "arith.addi" in error.message, error
    # The emoji is two UTF-16 units.
    assert error.range.start == types.Position(1, mistake.index("2.0") + 1), error
    assert not await editor.edit(addition("arith.addi", "2"))

    # The dependency, the flag, the lint level and the plugin come from the command line.
    assert not await editor.edit("#[cfg(loud)] fn f() {} f(); shapes::area();")
    assert "area" in await editor.offers("shapes::")
    assert "scope.scope" in await editor.offers('__mlir_op::<"sco')

    [server] = children(os.getpid())
    [worker] = children(server)
    os.kill(int(worker), signal.SIGKILL)
    await editor.edit(addition("arith.subi", "2"))
    [error] = await editor.edit(addition("arith.muli", "2.0"))
    assert "arith.muli" in error.message, error
    assert children(server) != [worker]

    await editor.shutdown_async(None)
    editor.exit(None)
    await editor.stop()  # type: ignore[no-untyped-call]


asyncio.run(asyncio.wait_for(main(), timeout=120))
