// Fetches the answer where the page's own traffic does not show it.
onmessage = async ({ data: prompt }) => {
  try {
    const response = await fetch('/ask', { method: 'POST', body: JSON.stringify({ prompt }) });
    for await (const part of response.body.pipeThrough(new TextDecoderStream())) {
      for (const frame of part.split('\n\n').filter(Boolean)) postMessage(frame.slice('data: '.length));
    }
  } finally {
    postMessage('end');
  }
};
