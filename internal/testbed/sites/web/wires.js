// The ways in which an answer reaches the page. Each hands over its events, and rejects if the connection breaks.
import { post } from './backend.js';
import { config, page } from './config.js';

const POLL_MS = 300;
const LAST_EVENTS = ['done', 'error', 'limit', 'signin', 'more'];

export class Refused extends Error {}

const toBase64 = (text) => btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(''));
const fromBase64 = (text) => new TextDecoder().decode(Uint8Array.from(atob(text), (char) => char.charCodeAt(0)));
const encode = (ask) => (page.Opaque ? toBase64(JSON.stringify(ask)) : ask);
const decode = (message) => JSON.parse(message.startsWith('{') ? message : fromBase64(message));

async function submit(ask) {
  const response = await post(config.AnswerPath, encode(ask));
  if (!response.ok) throw new Refused();
  return response;
}

async function asLines(ask, onEvent) {
  let pending = '';
  let last;
  for await (const chunk of (await submit(ask)).body.pipeThrough(new TextDecoderStream())) {
    const lines = (pending + chunk).split('\n');
    pending = lines.pop();
    for (const line of lines) onEvent((last = decode(line)));
  }
  if (!LAST_EVENTS.includes(last.Type)) throw new Error('no last event');
}

async function asText(ask, onEvent) {
  const response = await submit(ask);
  onEvent(decode(response.headers.get('X-Opening')));
  for await (const Text of response.body.pipeThrough(new TextDecoderStream())) onEvent({ Type: 'text', Text });
  onEvent({ Type: 'done' });
}

async function asOneReply(ask, onEvent) {
  for (const event of await (await submit(ask)).json()) onEvent(event);
}

async function byPolling(ask, onEvent) {
  const opening = await (await submit(ask)).json();
  onEvent(opening);
  for (let seen = ask.From ?? 0, finished = false; !finished;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const { Events, Finished } = await (await fetch(`/_/poll?id=${opening.ID}`)).json();
    for (const event of Events?.slice(seen) ?? []) onEvent(event);
    [seen, finished] = [Events?.length ?? 0, Finished];
  }
}

/** Follows a socket or an EventSource to the answer's last event. */
function listen(channel, onEvent) {
  return new Promise((resolve, reject) => {
    channel.onclose = channel.onerror = reject;
    channel.onmessage = ({ data }) => {
      const event = decode(data);
      onEvent(event);
      if (LAST_EVENTS.includes(event.Type)) resolve();
    };
  });
}

function opened(channel) {
  return new Promise((resolve) => (channel.onopen = () => resolve(channel)));
}

function eventSource(query) {
  const source = new EventSource(`/_/events${query}`);
  source.addEventListener('end', () => source.onmessage({ data: '{"Type":"done"}' }));
  return source;
}

async function asEvents(ask, onEvent) {
  const source = eventSource(`?id=${(await (await submit(ask)).json()).ID}`);
  await listen(source, onEvent).finally(() => source.close());
}

const standing = page.Wire === 'standing' && opened(eventSource(''));

async function asStandingEvents(ask, onEvent) {
  await Promise.all([listen(await standing, onEvent), submit(ask)]);
}

const connect = () => opened(new WebSocket(`${location.origin.replace('http', 'ws')}/_/socket`));

let connection = page.WebSocket && connect();

async function overSocket(ask, onEvent) {
  if (!connection || (await connection).readyState !== WebSocket.OPEN) connection = connect();
  const socket = await connection;
  socket.send(JSON.stringify(encode(ask)));
  await listen(socket, onEvent);
  if (!page.WebSocket) socket.close();
}

const WIRES = { '': asLines, text: asText, reply: asOneReply, polled: byPolling, events: asEvents, standing: asStandingEvents, ownsocket: overSocket };

export const stream = page.WebSocket ? overSocket : WIRES[page.Wire];
