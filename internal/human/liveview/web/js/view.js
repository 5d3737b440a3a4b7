// Shows a waiting tab and its status. All that comes from the tab is set as text or drawn as a picture.
import { Connection } from './connection.js';
import { forwardKeys, forwardPointer } from './input.js';

/**
 * @typedef {object} Status
 * @property {string} state
 * @property {string} reason
 * @property {string} summary
 * @property {string} advice
 * @property {string} pageText
 * @property {string} blocked
 * @property {string} address
 * @property {boolean} hasPopup
 * @property {boolean} popup
 * @property {number} secondsLeft
 * @property {number} width
 * @property {number} height
 * @property {boolean} refuted
 * @property {boolean} credentials
 * @property {{Kind: string, Message: string, Default: string}} dialog
 */

/** @type {Record<string, string>} */
const REASONS = { captcha: 'Captcha', two_factor: 'Second factor', login: 'Sign-in', rate_limit: 'Usage limit', consent: 'Consent', paused: 'Paused' };

/** @type {Record<string, string[]>} */
const ENDINGS = {
  running: ['✓', 'The work has gone on', 'The tab has what the agent needs. You can close this page.'],
  cancelled: ['✕', 'Cancelled', 'The work that waited here was given up. You can close this page.'],
  timed_out: ['!', 'Time ran out', 'The work that waited here was given up. Ask the agent again when you are ready.'],
  replaced: ['!', 'This view was opened somewhere else', 'The tab still waits for you there.'],
  gone: ['!', 'This hand-off has ended', 'It ended while the connection was down. You can close this page.'],
};

const part = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const field = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (part(id));
const canvas = /** @type {HTMLCanvasElement} */ (part('screen'));
const size = { width: canvas.width };
const takeKeys = () => part('keys').focus({ preventScroll: true });

const connection = new Connection({
  opened() {
    part('dropped').hidden = true;
    sendScreen();
  },
  message: (data) => (typeof data === 'string' ? show(JSON.parse(data)) : draw(data)),
  dropped() { part('dropped').hidden = false; },
  ended: () => end('gone'),
});
/** @type {import('./input.js').Send} */
const send = (message) => connection.send(message);

/** Gives the tab the size of the stage, on a screen that is too small for its own. */
function sendScreen() {
  const fits = getComputedStyle(document.body).getPropertyValue('--fits') !== '';
  const { clientWidth: width, clientHeight: height } = part('stage');
  send({ type: 'screen', screen: fits ? { width, height } : {} });
}

/** @param {string} state */
function end(state) {
  connection.stop();
  const [mark, title, text] = ENDINGS[state];
  Object.entries({ 'ending-mark': mark, 'ending-title': title, 'ending-text': text }).forEach(([id, words]) => { part(id).textContent = words; });
  part('takeBack').hidden = state !== 'replaced';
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

/**
 * Shows or hides a form that lies over the picture, and takes the focus along.
 * @param {string} id
 * @param {boolean} shown
 * @param {() => HTMLElement} prepare returns what gets the focus
 */
function showOver(id, shown, prepare) {
  const form = /** @type {HTMLFormElement} */ (part(id));
  if (form.hidden !== shown) return;
  form.hidden = !shown;
  form.reset();
  if (shown) prepare().focus();
  else takeKeys();
}

/** @param {Status} status */
function showForms({ dialog, credentials, address }) {
  part('dialog-text').textContent = dialog.Message;
  part('dismiss').hidden = dialog.Kind === 'alert';
  field('dialog-answer').hidden = dialog.Kind !== 'prompt';
  showOver('dialog', dialog.Kind !== '', () => (dialog.Kind === 'prompt' ? Object.assign(field('dialog-answer'), { value: dialog.Default }) : part('accept')));
  part('asker').textContent = new URL(address || 'about:blank').origin;
  showOver('credentials', credentials, () => field('user'));
}

/** @param {Status} status */
function show(status) {
  if (status.state in ENDINGS) return end(status.state);
  document.body.dataset.state = status.state;
  const texts = {
    reason: REASONS[status.reason] ?? '', summary: status.summary, advice: status.advice, 'page-text': status.pageText, blocked: status.blocked,
    popup: status.popup ? 'Pop-up' : 'A pop-up is open', switch: status.popup ? 'Show the tab' : 'Show it',
    left: `${Math.floor(status.secondsLeft / 60)}:${String(status.secondsLeft % 60).padStart(2, '0')}`,
  };
  for (const [id, text] of Object.entries(texts)) {
    if (part(id).textContent !== text) part(id).textContent = text;
  }
  const shown = { quoted: status.pageText, blocked: status.blocked, popups: status.hasPopup, clock: status.secondsLeft > 0, refuted: status.refuted };
  for (const [id, wanted] of Object.entries(shown)) part(id).hidden = !wanted;
  part('clock').classList.toggle('soon', status.secondsLeft < 60);
  showAddress(status.address);
  showForms(status);
  if (!status.width) return;
  size.width = status.width;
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

for (const type of ['done', 'cancel', 'back', 'reload', 'switch', 'closePopup']) {
  part(type).addEventListener('click', (event) => {
    send({ type });
    // The next key is meant for the tab. On a phone this would bring up the keyboard.
    if (/** @type {PointerEvent} */ (event).pointerType !== 'touch') takeKeys();
  });
}
part('dismiss').addEventListener('click', () => send({ type: 'dialog', accept: false }));
part('dialog').addEventListener('keydown', (event) => event.key === 'Escape' && send({ type: 'dialog', accept: false }));
part('dialog').addEventListener('submit', (event) => {
  event.preventDefault();
  send({ type: 'dialog', accept: true, text: field('dialog-answer').value });
});
part('credentials').addEventListener('submit', (event) => {
  event.preventDefault();
  send({ type: 'credentials', origin: part('asker').textContent, user: field('user').value, password: field('password').value });
  field('password').value = '';
});
for (const id of ['retry', 'takeBack']) {
  part(id).addEventListener('click', () => {
    document.body.classList.remove('ended');
    document.title = 'webpuppet needs you';
    connection.open();
    takeKeys();
  });
}
new ResizeObserver(sendScreen).observe(part('stage'));
forwardPointer(canvas, size, send, takeKeys);
connection.open();
forwardKeys(/** @type {HTMLTextAreaElement} */ (part('keys')), send, () => part('done').focus());
takeKeys();
