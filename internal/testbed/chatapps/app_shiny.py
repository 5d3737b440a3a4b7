import asyncio
import base64
from collections.abc import AsyncIterator
from pathlib import Path

from shiny.express import ui

import reply

chat = ui.Chat("chat", on_error="actual")
chat.ui()


def data_url(kind: str, path: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(Path(path).read_bytes()).decode()}"


@chat.on_user_submit
async def answer(prompt: str) -> None:
    await chat.append_message_stream(pieces(prompt))


async def pieces(prompt: str) -> AsyncIterator[str]:
    if "TOOL" in prompt:
        yield "Let me look that up.\n\n"
        yield "<details><summary>Used tool search</summary>query=tides</details>\n\n"
        await asyncio.sleep(2)
        yield "The real answer is 42."
    elif "IMAGE" in prompt:
        yield f'Here is your picture.\n\n<img alt="out.png" src="{data_url("image/png", reply.picture())}">'
    elif "CSV" in prompt:
        yield f'Here is your file.\n\n<div><a download="out.csv" href="{data_url("text/csv", reply.table())}">Download</a></div>'
    else:
        async for piece in reply.stream_async(prompt):
            yield piece
