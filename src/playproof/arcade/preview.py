"""Serves a game on this machine, compiled afresh for each visit, so that a reload shows the latest edit."""

from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playproof.arcade.page import export_page
from playproof.errors import PlayproofError
from playproof.scsharp import CompileError, CompilerFault, Source


class PreviewServer(ThreadingHTTPServer):
    def __init__(self, path: Path, seed: int | None = None, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.path = path
        self.seed = seed
        self.url = f"http://127.0.0.1:{self.server_port}/"


class _Handler(BaseHTTPRequestHandler):
    server: PreviewServer

    def do_GET(self) -> None:
        # Any other host name is a web page that has pointed its own name at this machine.
        own_host = self.headers.get("Host", "").partition(":")[0] in ("127.0.0.1", "localhost")
        if not own_host or self.path.partition("?")[0] != "/":
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        try:
            kind, text = "html", export_page(Source.read(self.server.path), seed=self.server.seed)
        except (CompileError, CompilerFault, PlayproofError) as error:
            kind, text = "plain", f"{error}\n\nMend the file and reload this page."
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"text/{kind}; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass
