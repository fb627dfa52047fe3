"""Lists and calls through the hub with the Python SDK. Usage: python-client.py URL KEY"""

import asyncio
import json
import sys

from mcp import ClientSession
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client


async def main(url: str, key: str) -> None:
    headers = {"Authorization": f"Bearer {key}"}
    if "/sse" in url:
        transport = sse_client(url, headers=headers)
    else:
        transport = streamable_http_client(url, http_client=create_mcp_http_client(headers))
    async with transport as streams, ClientSession(streams[0], streams[1]) as session:
        await session.initialize()
        listed = await session.list_tools()
        called = await session.call_tool("stdio-echo", {"message": "from Python"})
        print(json.dumps({"tools": [tool.name for tool in listed.tools], "text": called.content[0].text}))


asyncio.run(main(*sys.argv[1:]))
