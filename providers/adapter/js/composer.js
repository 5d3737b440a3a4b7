// Finds the box that takes the prompt, and the control that sends it.
import { anyOf, closestMatch, contains, hintsOf, outermost, pathToRoot, precedes, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { canEdit, canPress } from '../../../internal/browser/dom/js/enabled.js';
import { elementOf, handleOf } from '../../../internal/browser/dom/js/handles.js';
import { markupName } from '../../../internal/browser/dom/js/names.js';
import { isVisible } from '../../../internal/browser/dom/js/visibility.js';
import { readEditor } from './editor.js';
import { leavesOf } from './leaves.js';
import { firstMatching } from './site.js';
import { NOT_SEND_WORDS, NOT_STOP_WORDS, PLAIN_SEND_WORDS, PUBLISH_WORDS, SEND_WORDS, STOP_WORDS } from './words.js';

/** @typedef {import('./site.js').Site} Site */

const EDITABLE = 'textarea, input[type=text], input:not([type]), [contenteditable]:not([contenteditable=false])';
export const BUTTON = 'button, [role=button], input[type=submit], input[type=button], input[type=image]';
export const SIDE = 'nav, aside, [role=navigation], [role=complementary], [role=banner]';

/**
 * @param {Site} site
 * @returns {{element: Element | null, selector: string}} the selector is empty for one found by structure
 */
export function locateComposer(site) {
  const avoid = anyOf(site.avoid);
  /** @param {Element} element */
  const usable = (element) => isVisible(element) && !closestMatch(element, avoid);
  const { elements, selector } = firstMatching(site.composer, usable);
  const named = elements.map((element) => (element.matches(EDITABLE) ? element : queryAll(EDITABLE, element).find(usable))).findLast(Boolean);
  if (named) return { element: named, selector };
  const ranked = outermost(queryAll(EDITABLE).filter(usable))
    .map((element) => ({ element, score: composerScore(element) }))
    .filter(({ score }) => score >= 3)
    .sort((a, b) => a.score - b.score);
  return { element: ranked.at(-1)?.element ?? null, selector: '' };
}

/** @param {Element} element */
function composerScore(element) {
  const controls = byComposer(BUTTON, element);
  const label = ['placeholder', 'aria-label', 'data-placeholder', 'aria-placeholder'].map((name) => element.getAttribute(name) ?? '').join(' ');
  const names = `${element.getAttribute('name') ?? ''}${hintsOf(element)}`;
  const hints = pathToRoot(element).slice(0, 5).map(hintsOf).join('');
  // A prompt must never become a post, a mail, a comment or a login.
  const otherForm = element.closest('form')?.querySelector('input[type=password], input[type=email]');
  if (otherForm || controls.some((control) => PUBLISH_WORDS.test(markupName(control))) || /feedback|comment/i.test(`${label} ${element.getAttribute('name')}`)) return 0;
  const asks = /ask|message|prompt|chat|question|reply|talk|type/i.test(`${label} ${element.getAttribute('name')}`);
  const searches = element.matches('[role=searchbox], [role=search] *') || /\bsearch|filter|rename|title|system/i.test(label)
    || (element instanceof HTMLInputElement ? /search|filter|rename|title|system/i : /rename|title|system/i).test(names);
  const { width, bottom } = element.getBoundingClientRect();
  return (element instanceof HTMLInputElement ? 0 : 3)
    + (asks ? 2 : 0)
    + (/ (composer|prompt|chat|message|query|ask|sender) /.test(hints) ? 1 : 0)
    + (controls.some(isNamedSend) ? 3 : Math.min(controls.length, 1))
    + (element.matches(':focus') ? 0.5 : 0)
    + Math.min(1, width / innerWidth) + Math.max(0, Math.min(1, bottom / innerHeight))
    - (searches && !/\bask\b/i.test(label) ? 6 : 0)
    - (closestMatch(element, `${SIDE}, header`) ? 2 : 0)
    - (closestMatch(element, 'pre, article, [role=log], [class*=markdown-body], .cm-editor, .monaco-editor') ? 3 : 0);
}

/**
 * The form or similar box that contains the composer and its controls, but not the transcript.
 * @param {Element} composer
 */
export function composerScope(composer) {
  const own = composer.getBoundingClientRect();
  let scope = composer;
  for (const ancestor of pathToRoot(composer).slice(1, 12)) {
    const { top, bottom } = ancestor.getBoundingClientRect();
    const containsTurns = () => queryAll('p, pre, article, [role=log]', ancestor).some((block) => !contains(scope, block) && block.getBoundingClientRect().bottom <= own.top);
    if (ancestor.localName === 'form' && !ancestor.querySelector('article, [role=log], main')) return ancestor;
    if (ancestor === document.body || own.top - top > 160 || bottom - own.bottom > 160) break;
    if (scope !== composer && queryAll(BUTTON, scope).length && (own.top - top > 40 || containsTurns())) break;
    scope = ancestor;
  }
  return scope;
}

/**
 * The matches in a composer's box. One that has no box of its own has its controls just after it.
 * @param {string} selector
 * @param {Element} composer
 */
function byComposer(selector, composer) {
  const scope = composerScope(composer);
  const boxes = [scope];
  if (!queryAll(BUTTON, scope).some(isVisible)) {
    const { bottom } = scope.getBoundingClientRect();
    for (let next = scope.nextElementSibling; next && boxes.length < 6; next = next.nextElementSibling) {
      const isBar = next.matches(BUTTON) || !leavesOf(next, (element) => element.matches(`${BUTTON}, label`)).length;
      if (!isBar || next.getBoundingClientRect().bottom > bottom + 100) break;
      boxes.push(next);
    }
  }
  return boxes.flatMap((box) => [...(box.matches(selector) ? [box] : []), ...queryAll(selector, box)]);
}

/** @param {Element} control */
export function controlHints(control) {
  const icons = [...control.querySelectorAll('svg, i, img, span, mat-icon')].slice(0, 4);
  return [control, ...icons].map((element) => `${hintsOf(element)}${element.getAttribute('fonticon') ?? ''} `).join('');
}

/** @param {Element} control */
export function isStop(control) {
  const name = markupName(control);
  if (NOT_STOP_WORDS.test(name) || name.length > 40) return false;
  return (STOP_WORDS.test(name) && name.split(' ').length <= 4 && !name.endsWith('?')) || / (stop|abort) /.test(controlHints(control));
}

/**
 * Whether an element that is not a button is meant to be clicked.
 * @param {Element} element
 * @param {Element} composer
 */
function isClickable(element, composer) {
  return !contains(element, composer) && !contains(composer, element) && (element.matches('[onclick]') || getComputedStyle(element).cursor === 'pointer');
}

/** @param {Element} control */
function isNamedSend(control) {
  const name = markupName(control);
  if (NOT_SEND_WORDS.test(name) || isStop(control)) return false;
  return SEND_WORDS.test(name) || / (send|submit) /.test(controlHints(control));
}

/**
 * @param {Site} site
 * @returns {{handle: number, selector: string, ready: boolean, sure: boolean}}
 */
export function findComposer(site) {
  const { element, selector } = locateComposer(site);
  return { handle: handleOf(element), selector, ready: element !== null && canEdit(element), sure: element !== null && (selector !== '' || composerScore(element) >= 5) };
}

/**
 * The frames that are large enough for a chat, the largest first.
 * @returns {{handle: number, address: string}[]}
 */
export function chatFrames() {
  /** @param {Element} frame */
  const area = (frame) => frame.clientWidth * frame.clientHeight;
  return queryAll('iframe, frame').filter((frame) => frame.clientWidth >= 250 && frame.clientHeight >= 150 && isVisible(frame)).sort((a, b) => area(b) - area(a))
    .slice(0, 4).map((frame) => ({ handle: handleOf(frame), address: /** @type {HTMLIFrameElement} */ (frame).src }));
}

/**
 * The key that the composer says it sends on, if that is not a plain Enter.
 * @param {number} composerHandle
 */
export function sendKeyShown(composerHandle) {
  const composer = elementOf(composerHandle);
  const labels = ['placeholder', 'aria-label', 'data-placeholder', 'title', 'aria-keyshortcuts'].map((name) => composer?.getAttribute(name) ?? '');
  const words = [...labels, ...(composer ? leavesOf(composerScope(composer), (element) => element === composer) : []).map((leaf) => leaf.data)].join(' ');
  const [chord, modifier = ''] = /(ctrl|control|strg|cmd|⌘|shift|⇧)\s*[+-]?\s*(enter|return|↵|⏎)(?![^,.;·|]{0,16}(new ?line|line break|zeile))/i.exec(words) ?? [];
  const plainSends = /(^|[^+\s-]\s+|[(,.;·|])(press )?(enter|return) (to )?(send|submit)/i.test(words.replace(chord ?? '', '\0'));
  if (!chord || plainSends || (/shift|⇧/i.test(modifier) && !/send|submit/i.test(words))) return '';
  return /shift|⇧/i.test(modifier) ? 'Shift+Enter' : 'ControlOrMeta+Enter';
}

/**
 * The send control, if the page leaves no doubt which it is.
 * @param {Site} site
 * @param {number} composerHandle
 * @returns {{handle: number, selector: string, ready: boolean}}
 */
export function findSend(site, composerHandle) {
  const composer = elementOf(composerHandle);
  if (!composer) return { handle: 0, selector: '', ready: false };
  const avoid = `${anyOf(site.avoid)}, ${anyOf(site.generating)}`;
  /** @param {Element} control */
  const usable = (control) => isVisible(control) && !closestMatch(control, avoid) && !isStop(control) && !PUBLISH_WORDS.test(markupName(control));
  const scope = composerScope(composer);
  // The nearest box around the composer that has a match decides. A similar control elsewhere belongs to another form.
  const scopes = composer.closest('form') ? [scope] : pathToRoot(scope).slice(0, 4);
  let found = { elements: /** @type {Element[]} */ ([]), selector: '' };
  for (const enclosing of scopes) if (!found.elements.length) found = firstMatching(site.send, usable, [enclosing]);
  if (found.elements.length !== 1) {
    const controls = outermost(byComposer(BUTTON, composer).filter(usable));
    const submits = controls.filter((control) => !NOT_SEND_WORDS.test(markupName(control)));
    const ways = [
      () => controls.filter(isNamedSend),
      () => submits.filter((control) => control.matches('form [type=submit]')),
      () => outermost(byComposer(':not(svg *)', composer).filter((element) => isClickable(element, composer) && usable(element))).filter(isNamedSend),
      () => controls.filter((control) => PLAIN_SEND_WORDS.test(markupName(control)) && controls.length <= 3 && !control.matches('[aria-haspopup], [aria-pressed]')),
      // With no type a button submits its form, but a page may use one for anything, so it must come last.
      () => submits.filter((control) => control === controls.at(-1) && control.matches('form button:not([type], [aria-haspopup])') && precedes(composer, control)
        && !markupName(control) && !NOT_SEND_WORDS.test(controlHints(control))),
    ];
    found = { elements: [], selector: '' };
    for (const way of ways) if (!found.elements.length) found.elements = way();
  }
  const send = found.elements.length === 1 ? found.elements[0] : null;
  return { handle: handleOf(send), selector: found.selector, ready: send !== null && canPress(send) };
}

/**
 * The controls by the composer that can be pressed now. On a page that labels no send control, it is the one that
 * typing adds to this list.
 * @param {Site} site
 * @param {number} composerHandle
 */
export function enabledControls(site, composerHandle) {
  const composer = elementOf(composerHandle);
  const controls = composer ? outermost(byComposer(BUTTON, composer)) : [];
  if (composer && controls.length === 1 && isLoneIconButton(controls[0], composer) && !readEditor(composerHandle)?.trim()) return [];
  return controls.filter((control) => isVisible(control) && canPress(control) && !closestMatch(control, anyOf(site.avoid))
    && !isStop(control) && !NOT_SEND_WORDS.test(markupName(control)) && !/clear|delete|remove|reset|close/i.test(markupName(control) + hintsOf(control))).map(handleOf);
}

/**
 * Whether a composer's only control is an unlabelled icon after it. Where Enter does not send, a person has nothing
 * else to press, so it counts as enabled by typing.
 * @param {Element} control
 * @param {Element} composer
 */
function isLoneIconButton(control, composer) {
  return !markupName(control) && precedes(composer, control) && !control.matches('[aria-haspopup], [aria-pressed], [aria-expanded]')
    && !/attach|upload|clip|plus|add|mic|voice|emoji|setting/.test(controlHints(control)) && !queryAll('input[type=file]').length;
}
