"""The scripted reply that every app streams. Words in the prompt choose the case."""
import asyncio
import os
import time
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from PIL import Image


def _type(text: str) -> Iterator[str]:
    for start in range(0, len(text), 12):
        yield text[start : start + 12]
        time.sleep(0.05)


def stream(prompt: str) -> Iterator[str]:
    """Pauses for 2 s half-way, or 15 s with LONG. FAIL raises there."""
    tag = prompt.split()[0]
    yield from _type(f"Reply to {tag} has **bold** text.\n\n```python\ndef f(x):\n    return x < 2\n```\n\nBefore the pause.\n\n")
    if "FAIL" in prompt:
        raise RuntimeError("backend exploded")
    time.sleep(15 if "LONG" in prompt else 2)
    yield from _type(f"| Unit | Size |\n| --- | --- |\n| kilo | 1000 |\n\nEnd of {tag}.")
    Path(os.environ["HOME"], f"{tag}.ended").touch()


async def stream_async(prompt: str) -> AsyncIterator[str]:
    pieces = stream(prompt)
    while piece := await asyncio.to_thread(next, pieces, ""):
        yield piece


def picture() -> str:
    Image.new("RGB", (200, 120), "red").save("out.png")
    return "out.png"


def table() -> str:
    Path("out.csv").write_text("a,b\n1,2\n")
    return "out.csv"
