// Finds the answer that follows a prompt: by the manifest first, then by structure.
import { anyOf, contains, pathToRoot, precedes } from '../../../internal/browser/dom/js/dom.js';
import { isRendered } from '../../../internal/browser/dom/js/visibility.js';
import { extrasIn, isSeparate } from './extras.js';
import { isCard, isInterface, thinkingIn } from './interface.js';
import { promptAfter } from './prompt-turn.js';
import { firstMatching } from './site.js';
import { answerIn, bestAnswer, freshRows, lastMessage, levelsAfter, rowAbove } from './structure.js';

/** @typedef {import('./structure.js').Scene} Scene */

/**
 * @typedef {object} Finding
 * @property {string} turnSelector empty where structure was used
 * @property {string} bodySelector likewise
 * @property {boolean} [loose] its place on the page does not show that it answers the prompt
 * @property {boolean} [labelled] the page begins each turn's text with its speaker
 */
/** @typedef {import('./structure.js').Answer & Finding} Found */

/**
 * @param {Scene} scene
 * @returns {Found | null}
 */
export function answerAfter(scene) {
  const { site, prompt, composer } = scene;
  const beside = `${anyOf(site.artifact_panel)}, ${anyOf(site.user_turn)}`;
  const nextPrompt = prompt && promptAfter(site, prompt);
  /** @param {Element} element */
  const follows = (element) => (!prompt || precedes(prompt, element)) && (!nextPrompt || precedes(element, nextPrompt))
    && isRendered(element) && !element.closest(beside);
  const { elements: turns, selector } = firstMatching(site.turn, follows);
  if (turns.length) return answerOf(scene, prompt ? turns : turns.slice(-1), selector);

  const levels = prompt ? levelsAfter(prompt, composer).map((level) => level.filter((row) => !row.matches(beside))) : [lastMessage(composer)];
  const named = levels.map((level) => answerOf(scene, level, '')).find(({ bodySelector }) => bodySelector);
  if (named) return named;
  const pictured = () => levels.findLast((level) => extrasIn(site, level).length);
  const answer = bestAnswer(levels, surroundingsIn(scene, levels.flat())) ?? withoutText(pictured());
  const labelled = /^\s*(you|me|user|human):\s/i.test(prompt?.textContent ?? '');
  return answer && { ...answer, turnSelector: '', bodySelector: '', labelled };
}

/** @param {Element[] | undefined} turns */
function withoutText(turns) {
  return turns ? { turns, bodies: [], skip: () => false, score: 0 } : null;
}

/**
 * New text that does not follow the prompt: above it in a list that grows upward, or anywhere on a page that does not
 * show it. History that loads late looks the same, so the answer is marked as loose.
 * @param {Scene} scene
 * @returns {Found | null}
 */
export function looseAnswer(scene) {
  const rows = scene.prompt ? rowAbove(scene.prompt) : freshRows(scene);
  const answer = answerIn(rows, surroundingsIn(scene, rows));
  return answer.bodies.length ? { ...answer, turnSelector: '', bodySelector: '', loose: true } : null;
}

/**
 * The answer in rows that are known to contain it.
 * @param {Scene} scene
 * @param {Element[]} turns
 * @param {string} turnSelector
 * @returns {Found}
 */
export function answerOf(scene, turns, turnSelector) {
  const { site, prompt } = scene;
  if (!turnSelector && !site.body?.length && prompt) return { turns, bodies: [], skip: () => false, score: 0, turnSelector, bodySelector: '' };
  const surroundings = surroundingsIn(scene, turns);
  // Thinking is also found by structure, because a site may rename it while the body's selector still works.
  const thinking = thinkingIn(turns);
  /** @param {Element} element */
  const skip = (element) => surroundings.leaveOut(element) || thinking.has(element) || isInterface(element) || (!turnSelector && isCard(element));
  /** @param {Element} body */
  const inReply = (body) => isRendered(body) && !pathToRoot(body).some((ancestor) => turns.some((turn) => contains(turn, ancestor)) && skip(ancestor));
  const { elements: bodies, selector: bodySelector } = firstMatching(site.body, inReply, turns);
  if (bodies.length) return { turns, bodies, skip, score: 0, turnSelector, bodySelector };
  return { ...answerIn(turns, surroundings), turnSelector, bodySelector: '' };
}

/**
 * @param {Scene} scene
 * @param {Element[]} rows
 * @returns {import('./structure.js').Surroundings}
 */
function surroundingsIn(scene, rows) {
  const { site } = scene;
  const extras = new Set(extrasIn(site, rows).filter(isSeparate).map(({ box }) => box));
  const leaveOut = [site.leave_out, site.thinking, site.artifact_card, site.artifact_panel, site.error].map(anyOf).join(', ');
  return { ...scene, leaveOut: (element) => extras.has(element) || element.matches(leaveOut) };
}
