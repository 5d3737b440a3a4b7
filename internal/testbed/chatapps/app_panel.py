import asyncio
from collections.abc import AsyncIterator

import panel as pn

import reply

pn.extension()


async def chat(prompt: str, user: str, instance: pn.chat.ChatInterface) -> AsyncIterator[object]:
    await asyncio.sleep(0.3)  # Panel shows no sign of work for a reply that is there at once.
    if "TOOL" in prompt:
        instance.send("Let me look that up.", user="Assistant", respond=False)
        with instance.add_step("query=tides", title="Used tool search"):
            await asyncio.sleep(1)
        await asyncio.sleep(1)
        yield "The real answer is 42."
    elif "IMAGE" in prompt:
        yield pn.Column("Here is your picture.", pn.pane.PNG(reply.picture()))
    elif "CSV" in prompt:
        yield pn.Column("Here is your file.", pn.widgets.FileDownload(reply.table()))
    else:
        so_far = ""
        async for piece in reply.stream_async(prompt):
            so_far += piece
            yield so_far


pn.chat.ChatInterface(callback=chat).servable()
