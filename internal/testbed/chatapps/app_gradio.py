import os
import sys
import time
from pathlib import Path

import gradio as gr

import reply


def chat(message, history):
    if isinstance(message, dict):
        yield "Got " + ", ".join(f"{Path(file).name}: {Path(file).read_text()}" for file in message["files"])
    elif "TOOL" in message:
        turn = []
        for part in (
            gr.ChatMessage(content="Let me look that up."),
            gr.ChatMessage(content="query=tides", metadata={"title": "Used tool search", "status": "done"}),
            gr.ChatMessage(content="The real answer is 42."),
        ):
            turn.append(part)
            yield turn
            time.sleep(1)
    elif "IMAGE" in message:
        yield ["Here is your picture.", gr.Image(reply.picture())]
    elif "CSV" in message:
        yield ["Here is your file.", gr.File(reply.table())]
    else:
        so_far = ""
        for piece in reply.stream(message):
            so_far += piece
            yield so_far


gr.ChatInterface(chat, multimodal="--files" in sys.argv, analytics_enabled=False, concurrency_limit=None).launch(
    server_name="127.0.0.1", server_port=int(os.environ["PORT"]), theme=gr.themes.Default(font=["sans-serif"], font_mono=["monospace"])
)
