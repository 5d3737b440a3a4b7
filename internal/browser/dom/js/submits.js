// Holds back a form that the page's script submits during an action, until the guard has judged that.
import { shadowRoots } from './dom.js';
import { submitFacts } from './facts.js';

// Whatever becomes of the call, the page's forms must work again.
const LONGEST_HOLD = 15_000;

/** @typedef {{form: HTMLFormElement, submitter: HTMLElement | null, byEvent: boolean, data: string}} HeldForm */
/** @type {{stop: AbortController, held: HeldForm | null} | null} */
let holding = null;

/** @param {HTMLFormElement} form */
function contentsOf(form) {
  return JSON.stringify([form.getAttribute('action'), ...new FormData(form)]);
}

export function holdSubmits() {
  holding?.stop.abort();
  /** @type {NonNullable<typeof holding>} */
  const hold = { stop: new AbortController(), held: null };
  holding = hold;
  const options = { capture: true, signal: hold.stop.signal };
  /**
   * @param {Event} event
   * @param {unknown} form
   * @param {HTMLElement | null} submitter
   */
  const keep = (event, form, submitter) => {
    if (!(form instanceof HTMLFormElement)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    hold.held ??= { form, submitter, byEvent: event.type === 'submit', data: contentsOf(form) };
  };
  for (const root of [window, ...shadowRoots()]) {
    root.addEventListener('submit', (event) => keep(event, event.target, /** @type {SubmitEvent} */ (event).submitter ?? null), options);
  }
  // form.submit() fires no submit event.
  const { navigation } = /** @type {{navigation?: EventTarget}} */ (/** @type {unknown} */ (window));
  navigation?.addEventListener('navigate', (event) => keep(event, Reflect.get(event, 'sourceElement'), null), options);
  setTimeout(() => hold.stop.abort(), LONGEST_HOLD);
}

/** Ends the hold, and gives the facts of the form that it caught. */
export function endHold() {
  holding?.stop.abort();
  return holding?.held ? submitFacts(holding.held.form, holding.held.submitter) : null;
}

/** Submits the held form, unless the page has changed it since. */
export function submitHeld() {
  const held = holding?.held;
  holding = null;
  if (!held?.form.isConnected || contentsOf(held.form) !== held.data) return false;
  // A field named "submit" hides the form's own method.
  if (held.byEvent) HTMLFormElement.prototype.requestSubmit.call(held.form, held.submitter);
  else HTMLFormElement.prototype.submit.call(held.form);
  return true;
}
