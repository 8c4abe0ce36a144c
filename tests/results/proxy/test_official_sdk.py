"""The official MCP SDK as the client and, run as a script, as the server."""

import asyncio
import sys

import pytest
from mcp import Client, StdioServerParameters
from mcp.server import MCPServer
from mcp.server.mcpserver import Context

TOKEN = "ghp_" + "a" * 36


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_through_the_proxy(user, mode):
    from tests.support.response_policy import warrant
    from tests.support.user import HOOK

    user.use_warrant(warrant("response.redact_classes: secret\nresponse.block_classes: pii"))
    arguments = ["mcp-proxy", "--server-id", "demo", "--", sys.executable, __file__]
    server = StdioServerParameters(command=HOOK, args=arguments, env=user.env)
    progress = []

    async def on_progress(done, total, message):
        progress.append(done)

    async def session():
        async with Client(server, mode=mode) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == ["read"]
            kinds = ["clean", "token", "mail"]
            calls = (
                client.call_tool("read", {"kind": x}, progress_callback=on_progress) for x in kinds
            )
            return await asyncio.gather(*calls)

    clean, token, mail = asyncio.run(session())
    assert (clean.content[0].text, progress) == ("é\nclean", [1, 1, 1])
    assert token.structured_content == {"result": "key:\n[REDACTED]"} and TOKEN not in str(token)
    assert mail.is_error and "SIGIL_RESULT_BLOCKED" in mail.content[0].text


if __name__ == "__main__":
    server = MCPServer("demo")

    @server.tool()
    async def read(kind: str, context: Context) -> str:
        await context.report_progress(1, 2)
        return {"clean": "é\nclean", "token": f"key:\n{TOKEN}", "mail": "a@b.co"}[kind]

    server.run()
