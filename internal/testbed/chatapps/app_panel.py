import asyncio
from collections.abc import AsyncIterator
from typing import ClassVar

import panel as pn
import param

import reply

pn.extension()


class Frames(pn.reactive.ReactiveHTML):
    """Tells when the browser has drawn all that it was sent."""

    asked = param.Integer()
    drawn = param.Integer()
    _template = "<div></div>"
    _scripts: ClassVar[dict[str, str]] = {"asked": "requestAnimationFrame(() => requestAnimationFrame(() => { data.drawn = data.asked }))"}

    async def wait(self) -> None:
        self.asked += 1
        while self.drawn < self.asked:
            await asyncio.sleep(0.01)


frames = Frames()


async def chat(prompt: str, user: str, instance: pn.chat.ChatInterface) -> AsyncIterator[object]:
    await frames.wait()  # Panel shows no sign of work for a reply that is there at once.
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
frames.servable()
