// Reports how each part of a page is found, for a person who is fixing a manifest.
import { contains, isSelector, pathToRoot, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { elementOf } from '../../../internal/browser/dom/js/handles.js';
import { isRendered } from '../../../internal/browser/dom/js/visibility.js';
import { answerAfter } from './answer.js';
import { findFileInput } from './attachments.js';
import { findSend, locateComposer } from './composer.js';
import { PROSE_BLOCK } from './interface.js';
import { leavesOf, leavesOfAnswer, textOf } from './leaves.js';
import { findModelPicker } from './models.js';
import { lastUserTurn } from './prompt-turn.js';
import { looksGenerated } from './scrub.js';
import { firstMatching } from './site.js';
import { isMarkdown } from './structure.js';

/** @typedef {import('./site.js').Site} Site */
/** @typedef {{selector: string, suggestion: string, found: boolean, invalid: string[]}} Part */

const STATE = /state|status|active|focus|selected|empty|blank|loading|streaming|complete|last|first|key|index/i;

/**
 * Whether a name or value will be the same when the page next loads, and reveals nothing about the account.
 * @param {string} name
 */
function isStable(name) {
  return /^[a-z_][\w-]{0,39}$/i.test(name) && !STATE.test(name) && !name.split(/[_-]/).some((piece) => looksGenerated(piece) || /^\d+$/.test(piece));
}

/**
 * Selectors that an element matches, the most specific first.
 * @param {Element} target
 */
function selectorsFor(target) {
  const tag = target.localName;
  const attributes = [...target.attributes].filter(({ name }) => isStable(name));
  /** @param {RegExp} names */
  const valued = (names) => attributes.filter(({ name, value }) => names.test(name) && isStable(value) && !/^(true|false)$/.test(value))
    .map(({ name, value }) => `${tag}[${name}=${value}]`);
  return [
    ...valued(/^data-test-?id$/),
    ...valued(/^(id|data-.*(role|type|slot|part|turn|row|style))$/),
    ...(tag.includes('-') ? [tag] : []),
    ...attributes.filter(({ name, value }) => name.startsWith('data-') && /^(true|)$/.test(value)).map(({ name }) => `${tag}[${name}]`),
    ...[...target.classList].filter(isStable).map((name) => `${tag}.${name}`),
    ...valued(/^(name|role|type|data-.*)$/),
    ...(target.matches('button[aria-label]') ? [`button[aria-label=${JSON.stringify(target.getAttribute('aria-label'))}]`] : []),
    ...(target.matches('[contenteditable]') ? [`${tag}[contenteditable]`] : []),
    ...(/^(div|span|p)$/.test(tag) ? [] : [tag]),
  ];
}

/**
 * A selector for an element, all of whose other matches also fit.
 * @param {Element} element
 * @param {(match: Element) => boolean} fits
 */
function suggestSelector(element, fits) {
  const own = selectorsFor(element);
  const nested = pathToRoot(element).slice(1, 5).flatMap(selectorsFor).flatMap((outer) => own.map((inner) => `${outer} ${inner}`));
  return [...own, ...nested].filter(isSelector).find((selector) => {
    const matches = queryAll(selector).filter((match) => match === element || isRendered(match));
    return matches.includes(element) && matches.every(fits);
  }) ?? '';
}

/**
 * @param {Site} site
 * @param {number} composerHandle
 * @returns {Record<string, Part>}
 */
export function inspectParts(site, composerHandle) {
  /** @type {Record<string, Part>} */
  const parts = {};
  for (const [name, selectors] of Object.entries(site)) {
    const { selector } = firstMatching(selectors, isRendered);
    parts[name] = { selector, suggestion: '', found: Boolean(selector), invalid: (selectors ?? []).filter((given) => !isSelector(given)) };
  }
  /**
   * @param {string} name
   * @param {Element | null | undefined} element
   * @param {string} selector
   * @param {(match: Element) => boolean} [fits]
   */
  const report = (name, element, selector, fits = (match) => match === element) => {
    parts[name] = { ...parts[name], selector, found: Boolean(element), suggestion: element && !selector ? suggestSelector(element, fits) : '' };
  };
  const composer = locateComposer(site);
  report('composer', composer.element, composer.selector);
  const controls = { send: findSend(site, composerHandle), file_input: findFileInput(site, composerHandle), model_picker: findModelPicker(site) };
  for (const [name, { handle, selector }] of Object.entries(controls)) report(name, elementOf(handle), selector);

  const prompt = lastUserTurn(site, composer.element);
  const scene = { site, prompt, composer: composer.element, isOld: () => false };
  const answer = answerAfter(scene);
  const [body] = answer?.bodies ?? [];
  const turn = body && answer?.turns.find((row) => contains(row, body));
  /** @param {Element | null | undefined} like @param {Element | null | undefined} unlike */
  const alike = (like, unlike) => (/** @type {Element} */ match) => pathToRoot(match).length === pathToRoot(like ?? match).length
    && !(unlike && (contains(match, unlike) || contains(unlike, match)));
  report('user_turn', prompt, parts.user_turn.selector, alike(prompt, body));
  report('turn', turn, answer?.turnSelector ?? '', alike(turn, prompt));
  report('body', body, answer?.bodySelector ?? '', alike(body, prompt));
  // In a short answer one paragraph can look like the whole body, and its selector would lose the rest of a longer answer.
  if (body && !isMarkdown(body) && body !== turn && leavesOf(body, () => false).every((leaf, _, [first]) => blockIn(body, leaf) === blockIn(body, first))) parts.body.suggestion = '';
  if (turn?.matches(PROSE_BLOCK)) parts.turn.suggestion = parts.body.suggestion = '';
  // Suggestions are dropped if they would read a different answer than structure did, or if the page shows only a greeting.
  const ofAnswer = ['user_turn', 'turn', 'body'];
  const suggested = { ...site, ...Object.fromEntries(ofAnswer.filter((name) => parts[name].suggestion).map((name) => [name, [parts[name].suggestion]])) };
  const again = answerAfter({ ...scene, site: suggested, prompt: lastUserTurn(suggested, composer.element) });
  if (!prompt || textOf(leavesOfAnswer(answer)) !== textOf(leavesOfAnswer(again))) for (const name of ofAnswer) parts[name].suggestion = '';
  return parts;
}

/**
 * The block of a body that contains a text, or undefined if the text is directly in the body.
 * @param {Element} body
 * @param {Text} leaf
 */
function blockIn(body, leaf) {
  return pathToRoot(leaf).findLast((ancestor) => ancestor !== body && contains(body, ancestor) && ancestor.matches(`${PROSE_BLOCK}, div`));
}
