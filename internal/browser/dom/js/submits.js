// Intercepts a form that the page's script submits during an action, until the guard has decided on it.
import { shadowRoots } from './dom.js';
import { submitFacts } from './facts.js';

// The page's forms must work again even if Go never ends the interception.
const INTERCEPT_TIMEOUT = 15_000;

/** @typedef {{form: HTMLFormElement, submitter: HTMLElement | null, byEvent: boolean, data: string}} CaughtForm */
/** @type {{stop: AbortController, caught: CaughtForm | null} | null} */
let active = null;

/** @param {HTMLFormElement} form */
function contentsOf(form) {
  return JSON.stringify([form.getAttribute('action'), ...new FormData(form)]);
}

export function interceptSubmits() {
  active?.stop.abort();
  /** @type {NonNullable<typeof active>} */
  const interception = { stop: new AbortController(), caught: null };
  active = interception;
  const options = { capture: true, signal: interception.stop.signal };
  /**
   * @param {Event} event
   * @param {unknown} form
   * @param {HTMLElement | null} submitter
   */
  const keep = (event, form, submitter) => {
    if (!(form instanceof HTMLFormElement)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    interception.caught ??= { form, submitter, byEvent: event.type === 'submit', data: contentsOf(form) };
  };
  for (const root of [window, ...shadowRoots()]) {
    root.addEventListener('submit', (event) => keep(event, event.target, /** @type {SubmitEvent} */ (event).submitter ?? null), options);
  }
  // form.submit() fires no submit event.
  const { navigation } = /** @type {{navigation?: EventTarget}} */ (/** @type {unknown} */ (window));
  navigation?.addEventListener('navigate', (event) => keep(event, Reflect.get(event, 'sourceElement'), null), options);
  AbortSignal.timeout(INTERCEPT_TIMEOUT).onabort = () => interception.stop.abort();
}

/** Stops intercepting, and returns the facts of the form that was caught. */
export function stopIntercepting() {
  active?.stop.abort();
  return active?.caught ? submitFacts(active.caught.form, active.caught.submitter) : null;
}

/** Submits the intercepted form, unless the page has changed it since. */
export function submitIntercepted() {
  const caught = active?.caught;
  active = null;
  if (!caught?.form.isConnected || contentsOf(caught.form) !== caught.data) return false;
  // A field named "submit" hides the form's own method.
  if (caught.byEvent) HTMLFormElement.prototype.requestSubmit.call(caught.form, caught.submitter);
  else HTMLFormElement.prototype.submit.call(caught.form);
  return true;
}
