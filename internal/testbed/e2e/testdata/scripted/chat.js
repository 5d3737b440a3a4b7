// A chat page with no telling names, whose wire, signs of work and drawing a test chooses.

const MARKUP = `<style>
  main { max-width: 760px; margin: auto; font: 15px sans-serif } textarea { width: 85%; height: 60px }
  .a { margin: 12px 0 12px 30%; background: #eee; padding: 8px; white-space: pre-wrap }
  .veil { position: fixed; inset: 0; background: #0008; display: grid; place-items: center } .veil > div { background: #fff; padding: 24px }
</style><header></header><main><div id="list"></div><form><textarea placeholder="Ask anything"></textarea><button>Send</button></form></main>`;

/** Tells the test that something was pressed. */
window.pressed = (what) => fetch(`/pressed?${what}`);

async function* framesOf(response) {
  let rest = '';
  for await (const part of response.body.pipeThrough(new TextDecoderStream())) {
    const frames = (rest + part).split('\n\n');
    rest = frames.pop();
    yield* frames.map((frame) => frame.slice('data: '.length));
  }
}

function messagesOf(channel) {
  return new ReadableStream({ start: (queue) => (channel.onmessage = ({ data }) => queue.enqueue(data)) });
}

const post = (prompt) => fetch('/ask', { method: 'POST', body: JSON.stringify({ prompt }) });

// Each is made as the page loads, and gives a function from a prompt to the events of its answer.
const WIRES = {
  stream: () => async (prompt) => framesOf(await post(prompt)),
  async standing() {
    const frames = framesOf(await fetch('/listen'));
    return async (prompt) => (await post(prompt), { [Symbol.asyncIterator]: () => ({ next: () => frames.next() }) });
  },
  socket: () => overSocket('', (data) => data),
  binary: () => overSocket('?binary', (data) => new TextDecoder().decode(new Uint8Array(data).map((byte) => ~byte))),
  worker() {
    const worker = new Worker('/worker.js');
    return (prompt) => (worker.postMessage(prompt), messagesOf(worker));
  },
};

async function overSocket(query, decode) {
  const socket = Object.assign(new WebSocket(`ws://${location.host}/socket${query}`), { binaryType: 'arraybuffer' });
  await new Promise((resolve) => (socket.onopen = resolve));
  return (prompt) => (socket.send(JSON.stringify({ prompt })), messagesOf(socket).pipeThrough(new TransformStream({ transform: (data, out) => out.enqueue(decode(data)) })));
}

/** The ways to show work. Each is called with whether the page is working. */
export const signs = {
  none() {},
  stop: (on, { send }) => send && (send.textContent = on ? 'Stop' : 'Send'),
  header: (html) => (on, { header }) => (header.innerHTML = on ? html : ''),
  lock: (on, { box }) => (box.disabled = on),
  after: (html) => (on, { list }) => (on ? list.lastChild.insertAdjacentHTML('beforeend', html) : list.lastChild.lastChild.remove()),
};

export async function chat({ wire = 'stream', work = signs.stop, root = document.body, rows = ['a', 'b'], sendsOn, start, draw, end }) {
  const ask = await WIRES[wire]();
  root.innerHTML = MARKUP;
  const [header, list, form, box, send] = ['header', '#list', 'form', 'textarea', 'button'].map((selector) => root.querySelector(selector));
  const parts = { header, list, form, box, send };
  const add = (name) => Object.assign(list.appendChild(document.createElement('div')), { className: name, innerHTML: '<div class="c"></div>' });
  async function submit() {
    const prompt = box.value;
    box.value = '';
    add(rows[0]).firstChild.textContent = prompt;
    const row = add(rows[1]);
    const body = row.firstChild;
    work(true, parts);
    let text = '';
    try {
      for await (const data of await ask(prompt)) {
        const event = data.startsWith('{') ? JSON.parse(data) : {};
        if (event.text === undefined && !event.html) break;
        text += event.text ?? '';
        if (event.html) row.insertAdjacentHTML('beforeend', event.html);
        else if (draw) draw(body, text, parts);
        else body.replaceChildren(...text.split('\n\n').map((line) => Object.assign(document.createElement('p'), { textContent: line })));
      }
    } catch {
      // This page shows nothing of a broken stream.
    }
    work(false, parts);
    end?.(body, row, parts);
  }
  form.onsubmit = (event) => (event.preventDefault(), submit());
  if (sendsOn) {
    send.remove();
    box.addEventListener('keydown', (event) => event.key === 'Enter' && event[sendsOn] && (event.preventDefault(), submit()));
  }
  start?.(parts);
}
