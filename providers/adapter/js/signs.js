// Compares a page with how it was when idle, to find whatever shows that it is working.
import { anyOf, childrenOf, closestMatch, hintsOf, holds, lineage, parentOf, precedes, queryAll, squeeze, textWithin } from '../../../internal/browser/dom/js/dom.js';
import { canEdit, canPress } from '../../../internal/browser/dom/js/enabled.js';
import { markupName } from '../../../internal/browser/dom/js/names.js';
import { isRendered, isTransparent, isVisible } from '../../../internal/browser/dom/js/sight.js';
import { BUTTON, SIDE, composerScope, controlHints, isStop } from './composer.js';
import { OPEN_DIALOG } from './dialogs.js';
import { leavesOf } from './leaves.js';
import { isMarkdown } from './structure.js';
import { CLOCK_WORDS, NOT_STOP_WORDS, PLAIN_STOP_WORDS, STATUS_WORDS } from './words.js';

/** @typedef {import('./site.js').Site} Site */
/** @typedef {'stop' | 'placeholder' | 'lock' | 'state' | 'hint' | 'controls'} Sign */
/**
 * Something on the page, under a key that is the same when it is drawn anew.
 * @typedef {{key: string, element: Element, kind: 'stop' | 'busy' | 'named' | 'worded' | 'moving' | 'other'}} Feature
 */

const BUSY_ATTRIBUTE = /^aria-busy=true$|^(streaming|generating|busy|pending|loading)=(true)?$|^data-(.*-)?(streaming|generating|loading|busy|running|pending)=true$|^data-.*(state|status)=(streaming|generating|running|busy|loading|working|thinking|pending|submitted|in[_-]progress)$/i;
const BUSY_HINTS = /(?<! (not|no|is not)) (streaming|typing|generating|running|loading|loader|pending|spinner|spin|pulse|skeleton|shimmer|busy)(?! (done|complete|finished|false)) /;
const MAY_HINT = /stream|typing|generat|runn|load|pend|spin|pulse|skelet|shimmer|busy/i;
const PASSING_HINTS = / (toast|toaster|snack|snackbar|notifications?|tooltip|popover|scroll) /;
const DOTS = /^([.…•·●]{2,6}|[…●▍▌█▋])$/;

/**
 * Whether a text stands in for an answer that is yet to come.
 * @param {string} text
 */
export function isStandIn(text) {
  const words = squeeze(text);
  return DOTS.test(words.replaceAll(' ', '')) || (words.length <= 60 && STATUS_WORDS.test(words) && /(…|\.{3})\P{L}*$/u.test(words));
}

/**
 * How the composer's controls look. A page that names nothing still changes them while it answers.
 * @param {Element | null} composer
 */
export function controlsOf(composer) {
  const controls = composer ? queryAll(BUTTON, composerScope(composer)).filter(isRendered) : [];
  return controls.map((control) => [canPress(control), markupName(control), control.querySelector('svg')?.innerHTML.length]).join();
}

/**
 * @param {Element} control
 * @param {Element | null} near the box around the composer, in which an icon or a vaguer word is enough
 */
function stopsWork(control, near) {
  const name = markupName(control);
  if (near && holds(near, control) && !closestMatch(control, `${SIDE}, ${OPEN_DIALOG}`)) return isStop(control);
  return PLAIN_STOP_WORDS.test(name) || (!/\p{L}/u.test(name) && / (stop|abort) /.test(controlHints(control)) && !NOT_STOP_WORDS.test(controlHints(control)));
}

/**
 * Lists the page's controls, short texts, and all that is named or animated like work.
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
        const text = squeeze(child.data);
        const status = (STATUS_WORDS.test(text) || isStandIn(text)) && !element.closest(BUTTON) && squeeze(textWithin(element)) === text;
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
  // What blinks is faint now and then.
  const faded = kind !== 'busy' && isTransparent(element) && !lineage(element).slice(0, 3).some((around) => around.getAnimations().length);
  return isRendered(element) && !faded;
}

/**
 * The keys of what an idle page shows.
 * @param {Element | null} composer
 */
export function idleFeatures(composer) {
  /** @type {{work: string[], other: Set<string>}} */
  const keys = { work: [], other: new Set() };
  eachFeature(composer, (feature) => {
    const { key, kind } = feature;
    if ((kind === 'other' ? keys.other.has(key) : keys.work.includes(key)) || !isFeatureShowing(feature)) return;
    if (kind === 'other') keys.other.add(key);
    else keys.work.push(key);
  });
  return keys;
}

/**
 * @typedef {object} Idle
 * @property {Set<string>} work what looked like work and was none. A key is dropped once it has gone
 * @property {Set<string> | null} other all the rest, or null in a document that was not seen idle
 * @property {string | null} controls
 */

/**
 * @param {Site} site
 * @param {Idle | null} idle null for a page that is only read, where nothing outside the answer says much
 * @param {Element | null} composer
 * @param {import('./account.js').Account | null} account
 * @param {(text: string) => boolean} isTitle says that a text may be the name that the site gave the chat
 * @returns {{signs: Sign[], changes: string[]}}
 */
export function signsOfWork(site, idle, composer, account, isTitle) {
  /** @type {Set<Sign>} */
  const signs = new Set();
  /** @type {Set<string>[]} */
  const [changes, lasting] = [new Set(), new Set()];
  const rows = account?.rows ?? [];
  const list = rows.length ? parentOf(rows[0]) : null;
  const transcript = list && !(composer && holds(list, composer)) ? [list, ...rows] : rows;
  eachFeature(composer, (feature) => {
    const { key, element, kind } = feature;
    if (kind === 'other') {
      if (!idle?.other || idle.other.has(key) || changes.size > 20 || transcript.some((row) => holds(row, element))) return;
      const passing = lineage(element).some((around) => around.matches(`${SIDE}, ${OPEN_DIALOG}, [role=alert], [role=tooltip]`) || PASSING_HINTS.test(hintsOf(around)) && around.clientHeight < innerHeight / 2);
      const byComposer = composer && element.closest(BUTTON) && holds(composerScope(composer), element);
      if (!passing && !byComposer && !CLOCK_WORDS.test(squeeze(textWithin(element))) && !isTitle(key) && isFeatureShowing(feature)) changes.add(key);
      return;
    }
    if (!isFeatureShowing(feature)) return;
    const inRows = rows.some((row) => holds(row, element));
    const sign = account && inRows ? signInRows(feature, account) : signOutside(feature, rows, idle !== null);
    if (idle?.work.has(key)) lasting.add(key);
    if (sign === 'change') changes.add(key);
    else if (sign && (!idle?.work.has(key) || (inRows && sign !== 'hint'))) signs.add(sign);
  });
  if (queryAll(anyOf(site.generating)).some(isRendered)) signs.add('stop');
  if (idle) {
    idle.work = lasting;
    if (!composer || !canEdit(composer) || composer.matches('[contenteditable=false]') || closestMatch(composer, '[disabled]')) signs.add('lock');
    if (idle.controls !== null && controlsOf(composer) !== idle.controls) signs.add('controls');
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
  if (kind === 'stop' || (kind === 'busy' && rows.some((row) => holds(element, row)))) return 'stop';
  return !compared ? null : kind === 'busy' ? 'state' : 'hint';
}

/**
 * @param {Feature} feature
 * @param {import('./account.js').Account} account
 * @returns {Sign | 'change' | null}
 */
function signInRows({ element, kind }, { leaves, extras, rows, thinking }) {
  const last = leaves.at(-1);
  const wraps = last !== undefined && holds(element, last);
  const written = lineage(element).slice(1).some((around) => rows.some((row) => holds(row, around)) && (isMarkdown(around) || around.matches('p, li')));
  if (extras.some(({ box }) => box !== element && holds(box, element))) return null;
  if (kind === 'stop') return written ? null : 'stop';
  if (kind === 'busy') return wraps || !last ? 'stop' : written ? 'hint' : 'placeholder';
  const text = squeeze(textWithin(element));
  // A placeholder stands where the next text would. A dot beside the speaker's name may blink for good.
  const follows = !last || !precedes(element, last);
  if (kind === 'worded' && (written || !isStandIn(text) || (leaves.some((leaf) => holds(element, leaf)) && !wraps))) return null;
  if (!follows) return kind === 'named' ? 'hint' : 'change';
  // A name is not always taken off, so it needs a look that goes with it.
  const standsIn = kind === 'moving' || isStandIn(text) || STATUS_WORDS.test(text) || (!text && isVisible(element) && !element.querySelector('img') && !element.matches('img'));
  const folded = kind !== 'moving' && lineage(element).some((around) => thinking.has(around));
  return standsIn && !folded && (!wraps || isStandIn(text)) ? 'placeholder' : 'hint';
}
