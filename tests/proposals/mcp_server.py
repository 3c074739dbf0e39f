"""A real MCP server for the tests: over stdio, or over HTTP when it is given a listening socket's number."""

import json
import os
import socket
import sys

import anyio
import uvicorn
from mcp.server import MCPServer

server = MCPServer("bakery", log_level="CRITICAL")


@server.tool()
def web_search(query: str) -> list[dict[str, str]]:
    return [{"url": "https://example.org/bread", "title": query, "snippet": "Rye bread keeps for five days."}]


@server.tool()
def validation(proposal: dict, schema: dict) -> dict:
    taken = proposal["name"] == "Crumb" and "name" in schema["properties"]
    return {"valid": not taken, "errors": [{"path": "name", "message": "That name is taken."}] * taken}


@server.tool()
def lint(document: str) -> str:
    return json.dumps({"is_valid": False, "errors": [f"{json.loads(document)['name']} is too short."]})


@server.tool()
async def slow(query: str) -> str:
    await anyio.sleep_forever()


@server.tool()
def failing(query: str) -> str:
    raise RuntimeError("Out of order.")


@server.tool()
def dying(query: str) -> str:
    os._exit(1)


@server.tool()
def chatty(proposal: dict) -> str:
    return "Looks tasty."


if __name__ == "__main__":
    if sys.argv[1:]:
        app = server.streamable_http_app()
        app.mount("/old", server.sse_app())
        config = uvicorn.Config(app, log_level="critical")
        uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
    else:
        server.run()
