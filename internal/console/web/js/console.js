// Keeps the console's pages up to date. The server writes all of their HTML.
import { sendFormsInPlace, settle } from '../shared/js/forms.js';

const INTERVAL_MS = 700;
// Once all cards have been answered for this long, a new one takes their place.
const SETTLED_MS = 3000;
const title = document.title;

const part = (/** @type {string} */ id) => document.getElementById(id);

/** @param {string} address */
async function load(address) {
  const response = await fetch(address).catch(() => null);
  part('stopped')?.toggleAttribute('hidden', Boolean(response?.ok));
  return response?.ok ? new DOMParser().parseFromString(await response.text(), 'text/html') : null;
}

/**
 * Puts a newer copy in an element's place if it differs, and keeps the focus on the same control.
 * @param {Element | null | undefined} shown
 * @param {Element | null | undefined} newer
 */
function replace(shown, newer) {
  if (!shown || !newer || shown.isEqualNode(newer) || shown.querySelector('[data-sending]')) return;
  const focused = shown.contains(document.activeElement) ? document.activeElement?.id : '';
  shown.replaceWith(newer);
  if (focused) (part(focused) ?? part(focused.replace(/^\w+/, 'pause')))?.focus();
}

/**
 * A new card goes at the end, and one that has ended stays, so that no question slides under the pointer.
 * @param {HTMLElement} list
 * @param {Element[]} cards
 */
function showWaits(list, cards) {
  for (const shown of list.children) {
    if (!cards.some((card) => card.id === shown.id) && !shown.matches('[data-sending]')) settle(shown, 'This is no longer waiting.');
  }
  const isOld = (/** @type {Element} */ shown) => performance.now() - Number(shown.getAttribute('data-settled') ?? Infinity) > SETTLED_MS;
  if (cards.length && [...list.children].every(isOld)) list.replaceChildren();
  for (const card of cards) {
    const shown = part(card.id)?.querySelectorAll('[data-live]');
    if (shown) card.querySelectorAll('[data-live]').forEach((newer, i) => replace(shown[i], newer));
    else list.append(card);
  }
  part('nothing')?.toggleAttribute('hidden', list.children.length > 0);
}

let latest = 0;

async function refresh() {
  const asked = ++latest;
  const page = await load('live');
  if (!page || asked !== latest) return;
  const cards = [...page.querySelectorAll('#waits > *')];
  Object.assign(part('count') ?? {}, { textContent: String(cards.length), hidden: !cards.length });
  document.title = cards.length ? `(${cards.length}) ${title}` : title;
  const list = part('waits');
  if (list) showWaits(list, cards);
  replace(part('clients'), page.getElementById('clients'));
}

/** @param {string} address */
async function showChain(address) {
  const newer = (await load(address))?.getElementById('chain');
  replace(part('chain'), newer);
}

async function keepUpToDate() {
  await Promise.all([refresh(), part('chain')?.matches('[data-checking]') && showChain('chain')]);
  setTimeout(keepUpToDate, INTERVAL_MS);
}

document.addEventListener('click', (event) => event.target === part('check-again') && showChain('chain?again=1'));
sendFormsInPlace(refresh);
keepUpToDate();
