import { config, page } from './config.js';

const POLL_MS = 300;

/** Tells the server something that only the page can see. */
export const note = (Kind, fields) => navigator.sendBeacon('/_/note', JSON.stringify({ Kind, ID: -1, ...fields }));

export const post = (path, value) => fetch(path, { method: 'POST', body: JSON.stringify(value) });

export class Refused extends Error {}

let saving = Promise.resolve();
let newestDraft = '';

/** Saves drafts in order, passing over those that are already out of date. */
export function saveDraft(Text) {
  newestDraft = Text;
  saving = saving.then(() => Text === newestDraft && post('/_/note', { Kind: 'draft', Text })).catch(() => {});
}

export async function upload(file) {
  const response = await fetch(`/_/upload?name=${encodeURIComponent(file.name)}`, { method: 'POST', body: file });
  return response.ok ? response.json() : null;
}

export const loadHistory = async () => (await fetch(`/_/history?conversation=${config.Conversation}`)).json();

const toBase64 = (text) => btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(''));
const fromBase64 = (text) => new TextDecoder().decode(Uint8Array.from(atob(text), (char) => char.charCodeAt(0)));
const encode = (ask) => (page.Opaque ? toBase64(JSON.stringify(ask)) : ask);
const decode = (message) => JSON.parse(message.startsWith('{') ? message : fromBase64(message));

async function overHttp(ask, onEvent) {
  const response = await post(config.AnswerPath, encode(ask));
  if (!response.ok) throw new Refused();
  let pending = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    const lines = (pending + chunk).split('\n');
    pending = lines.pop();
    for (const line of lines) onEvent(decode(line));
  }
}

async function byPolling(ask, onEvent) {
  const response = await post(config.AnswerPath, ask);
  if (!response.ok) throw new Refused();
  const opening = await response.json();
  onEvent(opening);
  for (let seen = ask.From ?? 0, finished = false; !finished;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const { Events, Finished } = await (await fetch(`/_/poll?id=${opening.ID}`)).json();
    for (const event of Events?.slice(seen) ?? []) onEvent(event);
    [seen, finished] = [Events?.length ?? 0, Finished];
  }
}

function connect() {
  const socket = new WebSocket(`${location.origin.replace('http', 'ws')}/_/socket`);
  return new Promise((resolve) => (socket.onopen = () => resolve(socket)));
}

let connection = page.WebSocket && connect();

async function overSocket(ask, onEvent) {
  if ((await connection).readyState !== WebSocket.OPEN) connection = connect();
  const socket = await connection;
  socket.send(JSON.stringify(encode(ask)));
  await new Promise((resolve, reject) => {
    socket.onclose = reject;
    socket.onmessage = ({ data }) => {
      const event = decode(data);
      onEvent(event);
      if (['done', 'error', 'limit', 'wall', 'more'].includes(event.Type)) resolve();
    };
  });
}

/** Asks for an answer and hands over its events. It rejects if the connection breaks. */
export const stream = page.WebSocket ? overSocket : page.Polled ? byPolling : overHttp;
