// Shows a waiting tab and its status. All that comes from the tab is set as text or drawn as a picture.
import { forwardInput } from './input.js';

/**
 * @typedef {object} Status
 * @property {string} state
 * @property {string} reason
 * @property {string} summary
 * @property {string} advice
 * @property {string} pageText
 * @property {string} address
 * @property {boolean} popup
 * @property {number} secondsLeft
 * @property {number} width
 * @property {number} height
 * @property {number} refuted
 */

/** @type {Record<string, string>} */
const REASONS = { captcha: 'Captcha', two_factor: 'Second factor', login: 'Sign-in', rate_limit: 'Usage limit', consent: 'Consent', paused: 'Paused' };
/** @type {Record<string, string[]>} */
const ENDINGS = {
  running: ['✓', 'The way is clear', 'The agent has gone on with its work. You can close this page.'],
  cancelled: ['✕', 'Cancelled', 'The work that waited here was given up. You can close this page.'],
  timed_out: ['!', 'Time ran out', 'The work that waited here was given up. Ask the agent again when you are ready.'],
  lost: ['!', 'This view has closed', 'It was opened somewhere else, or the server has stopped. Reload to take it back.'],
};

const part = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const canvas = /** @type {HTMLCanvasElement} */ (part('screen'));
const size = { width: canvas.width, height: canvas.height };
const socket = new WebSocket(new URL('socket', location.href.replace(/^http/, 'ws')));
let refuted = 0;

/** @param {object} message */
function send(message) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

/** @param {string} state */
function end(state) {
  if (document.body.classList.contains('ended')) return;
  const [mark, title, text] = ENDINGS[state];
  Object.entries({ 'ending-mark': mark, 'ending-title': title, 'ending-text': text }).forEach(([id, words]) => { part(id).textContent = words; });
  document.title = title;
  document.body.dataset.state = state;
  document.body.classList.add('ended');
  canvas.width = 0;
}

/** @param {string} address */
function showAddress(address) {
  const url = new URL(address || 'about:blank');
  const secure = url.protocol === 'https:';
  part('scheme').textContent = url.protocol + (url.host ? '//' : '');
  part('host').textContent = url.host;
  part('rest').textContent = url.pathname + url.search;
  part('security').textContent = secure ? 'Encrypted' : 'Not encrypted';
  part('security').classList.toggle('secure', secure);
}

/** @param {Status} status */
function show(status) {
  if (status.state in ENDINGS) return end(status.state);
  document.body.dataset.state = status.state;
  part('reason').textContent = REASONS[status.reason] ?? '';
  part('summary').textContent = status.summary;
  part('advice').textContent = status.advice;
  part('page-text').textContent = status.pageText;
  part('quoted').hidden = !status.pageText;
  part('popup').hidden = !status.popup;
  part('clock').hidden = status.secondsLeft <= 0;
  part('clock').classList.toggle('soon', status.secondsLeft < 60);
  part('left').textContent = `${Math.floor(status.secondsLeft / 60)}:${String(status.secondsLeft % 60).padStart(2, '0')}`;
  if (status.refuted > refuted) part('refuted').hidden = false;
  refuted = status.refuted;
  showAddress(status.address);
  if (!status.width) return;
  Object.assign(size, { width: status.width, height: status.height });
  part('window').style.setProperty('--width', `${status.width}px`);
  part('window').style.setProperty('--ratio', String(status.width / status.height));
}

/** @type {Blob | null} */
let newest = null;
let drawing = false;

/**
 * Skips the frames that come while one is being decoded, but never the last.
 * @param {Blob} frame
 */
async function draw(frame) {
  newest = frame;
  if (drawing) return;
  for (drawing = true; newest;) {
    const next = newest;
    newest = null;
    const picture = await createImageBitmap(next).catch(() => null);
    if (!picture || document.body.classList.contains('ended')) continue;
    if (canvas.width !== picture.width || canvas.height !== picture.height) Object.assign(canvas, { width: picture.width, height: picture.height });
    canvas.getContext('2d')?.drawImage(picture, 0, 0);
    picture.close();
  }
  drawing = false;
}

socket.addEventListener('message', ({ data }) => (typeof data === 'string' ? show(JSON.parse(data)) : draw(data)));
socket.addEventListener('close', () => end('lost'));
part('done').addEventListener('click', () => send({ type: 'done' }));
part('cancel').addEventListener('click', () => send({ type: 'cancel' }));
forwardInput(canvas, /** @type {HTMLTextAreaElement} */ (part('keys')), size, send, () => part('done').focus());
part('keys').focus({ preventScroll: true });
