// Compares a page with its idle state, to find the signs that it is working.
import { anyOf, childrenOf, closestMatch, collapseSpaces, contains, hintsOf, parentOf, pathToRoot, precedes, queryAll, textWithin } from '../../../internal/browser/dom/js/dom.js';
import { canEdit, canPress } from '../../../internal/browser/dom/js/enabled.js';
import { markupName } from '../../../internal/browser/dom/js/names.js';
import { isRendered, isTransparent, isVisible } from '../../../internal/browser/dom/js/visibility.js';
import { BUTTON, SIDE, composerScope, controlHints, isStop } from './composer.js';
import { OPEN_DIALOG } from './dialogs.js';
import { leavesOf } from './leaves.js';
import { isMarkdown } from './structure.js';
import { CLOCK_WORDS, NOT_STOP_WORDS, PLAIN_STOP_WORDS, STATUS_WORDS } from './words.js';

/** @typedef {import('./site.js').Site} Site */
/** @typedef {'stop' | 'placeholder' | 'lock' | 'state' | 'hint' | 'controls'} Sign */
/**
 * A feature is something on the page, with a key that stays the same when it is rendered again.
 * @typedef {{key: string, element: Element, kind: 'stop' | 'busy' | 'named' | 'worded' | 'moving' | 'other'}} Feature
 */

const BUSY_ATTRIBUTE = /^aria-busy=true$|^(streaming|generating|busy|pending|loading)=(true)?$|^data-(.*-)?(streaming|generating|loading|busy|running|pending)=true$|^data-.*(state|status)=(streaming|generating|running|busy|loading|working|thinking|pending|submitted|in[_-]progress)$/i;
const BUSY_HINTS = /(?<! (not|no|is not)) (streaming|typing|generating|running|loading|loader|pending|spinner|spin|pulse|skeleton|shimmer|busy)(?! (done|complete|finished|false)) /;
const MAY_HINT = /stream|typing|generat|runn|load|pend|spin|pulse|skelet|shimmer|busy/i;
const TRANSIENT_HINTS = / (toast|toaster|snack|snackbar|notifications?|tooltip|popover|scroll) /;
const DOTS = /^([.…•·●]{2,6}|[…●▍▌█▋])$/;

/** @param {string} text */
export function isPlaceholderText(text) {
  const words = collapseSpaces(text);
  return DOTS.test(words.replaceAll(' ', '')) || (words.length <= 60 && STATUS_WORDS.test(words) && /(…|\.{3})\P{L}*$/u.test(words));
}

/**
 * A fingerprint of the composer's controls. Even a page with no labels changes them while it answers.
 * @param {Element | null} composer
 */
export function fingerprintControls(composer) {
  const controls = composer ? queryAll(BUTTON, composerScope(composer)).filter(isRendered) : [];
  return controls.map((control) => [canPress(control), markupName(control), control.querySelector('svg')?.innerHTML.length]).join();
}

/**
 * @param {Element} control
 * @param {Element | null} near the box around the composer, in which an icon or a vaguer word is enough
 */
function stopsWork(control, near) {
  const name = markupName(control);
  if (near && contains(near, control) && !closestMatch(control, `${SIDE}, ${OPEN_DIALOG}`)) return isStop(control);
  return PLAIN_STOP_WORDS.test(name) || (!/\p{L}/u.test(name) && / (stop|abort) /.test(controlHints(control)) && !NOT_STOP_WORDS.test(controlHints(control)));
}

/**
 * Lists the page's controls and short texts, and everything whose name or animation suggests work.
 * @param {Element | null} composer
 * @param {(feature: Feature) => void} take
 */
function eachFeature(composer, take) {
  const scope = composer && composerScope(composer);
  const around = scope && parentOf(scope);
  const near = around && around !== document.body && around.clientHeight < scope.clientHeight + 200 ? around : scope;
  /** @param {Element} element */
  const visit = (element) => {
    if (element.matches('script, style, noscript, template, pre, table, .katex, [hidden]') || element === composer) return;
    const tag = `${element.localName}.${element.getAttribute('class') ?? ''}`;
    let mayHint = MAY_HINT.test(tag);
    for (const name of element.getAttributeNames()) {
      if (!/^(data-|aria-busy|id$|streaming|generating|busy|pending|loading)/.test(name)) continue;
      const attribute = `${name}=${element.getAttribute(name)?.slice(0, 60)}`;
      if (BUSY_ATTRIBUTE.test(attribute)) take({ key: `${element.localName} ${attribute}`, element, kind: 'busy' });
      else mayHint ||= MAY_HINT.test(attribute);
    }
    const label = element.getAttribute('aria-label');
    if (element.matches('[role=progressbar]:not([aria-valuenow]), progress:indeterminate')) take({ key: tag, element, kind: 'busy' });
    else if ((mayHint && BUSY_HINTS.test(hintsOf(element))) || (label && STATUS_WORDS.test(label) && !element.matches(BUTTON))) take({ key: tag, element, kind: 'named' });
    if (element.matches(BUTTON)) {
      const enabled = canPress(element);
      take({ key: `${enabled} ${markupName(element).replace(/\d+/g, '') || tag}`, element, kind: enabled && stopsWork(element, near) ? 'stop' : 'other' });
    } else if (element.matches('img, svg, canvas, progress, [role=progressbar]')) {
      take({ key: tag, element, kind: 'other' });
    }
    if (element.localName === 'svg') return;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) visit(child);
      else if (child instanceof Text && child.length < 100 && /\S/.test(child.data)) {
        const text = collapseSpaces(child.data);
        const status = (STATUS_WORDS.test(text) || isPlaceholderText(text)) && !element.closest(BUTTON) && collapseSpaces(textWithin(element)) === text;
        take({ key: text.replace(/\d+/g, ''), element, kind: status ? 'worded' : 'other' });
      }
    }
  };
  if (document.body) visit(document.body);
  for (const { effect, playState } of document.getAnimations()) {
    const element = effect instanceof KeyframeEffect && playState === 'running' && effect.getTiming().iterations === Infinity ? effect.target : null;
    if (element) take({ key: `moving ${element.localName}.${element.getAttribute('class') ?? ''}`, element, kind: 'moving' });
  }
}

/** @param {Feature} feature */
function isFeatureShowing({ element, kind }) {
  if (kind === 'stop') return isVisible(element);
  if (kind === 'moving') return isRendered(element) && (!textWithin(element).trim() || leavesOf(element, () => false).length > 0);
  // A blinking element is transparent some of the time.
  const faded = kind !== 'busy' && isTransparent(element) && !pathToRoot(element).slice(0, 3).some((ancestor) => ancestor.getAnimations().length);
  return isRendered(element) && !faded;
}

/**
 * The keys of what an idle page shows.
 * @param {Element | null} composer
 */
export function idleFeatures(composer) {
  /** @type {Set<string>[]} */
  const [work, other] = [new Set(), new Set()];
  eachFeature(composer, (feature) => {
    const keys = feature.kind === 'other' ? other : work;
    if (!keys.has(feature.key) && isFeatureShowing(feature)) keys.add(feature.key);
  });
  return { work, other };
}

/**
 * @typedef {object} Idle
 * @property {Set<string>} work the keys of what looked like work on the idle page. Each is dropped once it has gone
 * @property {Set<string> | null} other all the rest, or null in a document that was not seen idle
 * @property {string | null} controls
 */

/**
 * @param {Site} site
 * @param {Idle | null} idle null for a page that is only read, where nothing outside the answer says much
 * @param {Element | null} composer
 * @param {import('./full-answer.js').FullAnswer | null} answer
 * @param {(text: string) => boolean} isTitle says that a text may be the name that the site gave the chat
 * @returns {{signs: Sign[], changes: string[]}}
 */
export function signsOfWork(site, idle, composer, answer, isTitle) {
  /** @type {Set<Sign>} */
  const signs = new Set();
  /** @type {Set<string>[]} */
  const [changes, remaining] = [new Set(), new Set()];
  const rows = answer?.rows ?? [];
  const list = rows.length ? parentOf(rows[0]) : null;
  const transcript = list && !(composer && contains(list, composer)) ? [list, ...rows] : rows;
  eachFeature(composer, (feature) => {
    const { key, element, kind } = feature;
    if (kind === 'other') {
      if (!idle?.other || idle.other.has(key) || changes.size > 20 || transcript.some((row) => contains(row, element))) return;
      const transient = pathToRoot(element).some((ancestor) => ancestor.matches(`${SIDE}, ${OPEN_DIALOG}, [role=alert], [role=tooltip]`) || TRANSIENT_HINTS.test(hintsOf(ancestor)) && ancestor.clientHeight < innerHeight / 2);
      const byComposer = composer && element.closest(BUTTON) && contains(composerScope(composer), element);
      if (!transient && !byComposer && !CLOCK_WORDS.test(collapseSpaces(textWithin(element))) && !isTitle(key) && isFeatureShowing(feature)) changes.add(key);
      return;
    }
    if (!isFeatureShowing(feature)) return;
    const inRows = rows.some((row) => contains(row, element));
    const sign = answer && inRows ? signInRows(feature, answer) : signOutside(feature, rows, idle !== null);
    if (idle?.work.has(key)) remaining.add(key);
    if (sign === 'change') changes.add(key);
    else if (sign && (!idle?.work.has(key) || (inRows && sign !== 'hint'))) signs.add(sign);
  });
  if (queryAll(anyOf(site.generating)).some(isRendered)) signs.add('stop');
  if (idle) {
    idle.work = remaining;
    if (!composer || !canEdit(composer) || composer.matches('[contenteditable=false]') || closestMatch(composer, '[disabled]')) signs.add('lock');
    if (idle.controls !== null && fingerprintControls(composer) !== idle.controls) signs.add('controls');
  }
  return { signs: [...signs].sort(), changes: [...changes] };
}

/**
 * @param {Feature} feature
 * @param {Element[]} rows
 * @param {boolean} compared says that the page was seen idle
 * @returns {Sign | null}
 */
function signOutside({ element, kind }, rows, compared) {
  if (kind === 'stop' || (kind === 'busy' && rows.some((row) => contains(element, row)))) return 'stop';
  return !compared ? null : kind === 'busy' ? 'state' : 'hint';
}

/**
 * @param {Feature} feature
 * @param {import('./full-answer.js').FullAnswer} answer
 * @returns {Sign | 'change' | null}
 */
function signInRows({ element, kind }, { leaves, extras, rows, thinking }) {
  const last = leaves.at(-1);
  const wraps = last !== undefined && contains(element, last);
  const written = pathToRoot(element).slice(1).some((ancestor) => rows.some((row) => contains(row, ancestor)) && (isMarkdown(ancestor) || ancestor.matches('p, li')));
  if (extras.some(({ box }) => box !== element && contains(box, element))) return null;
  if (kind === 'stop') return written ? null : 'stop';
  if (kind === 'busy') return wraps || !last ? 'stop' : written ? 'hint' : 'placeholder';
  const text = collapseSpaces(textWithin(element));
  // A placeholder is where the next text would go. A dot beside the speaker's name may blink for ever.
  const follows = !last || !precedes(element, last);
  if (kind === 'worded' && (written || !isPlaceholderText(text) || (leaves.some((leaf) => contains(element, leaf)) && !wraps))) return null;
  if (!follows) return kind === 'named' ? 'hint' : 'change';
  // Sites do not always remove a class such as "loading", so the element must also look like a placeholder.
  const isPlaceholder = kind === 'moving' || isPlaceholderText(text) || STATUS_WORDS.test(text) || (!text && isVisible(element) && !element.querySelector('img') && !element.matches('img'));
  const folded = kind !== 'moving' && pathToRoot(element).some((ancestor) => thinking.has(ancestor));
  return isPlaceholder && !folded && (!wraps || isPlaceholderText(text)) ? 'placeholder' : 'hint';
}
