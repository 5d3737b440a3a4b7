// Reports on an answer's code blocks, which help to show whether the answer is complete.
import { CONTROL, codeBlocksIn, isLineNumber } from '../../../internal/browser/dom/js/code.js';
import { closestMatch, contains, pathToRoot } from '../../../internal/browser/dom/js/dom.js';
import { leavesOf, textOf } from './leaves.js';
import { rawTextIn } from './raw-text.js';

/** @typedef {import('./full-answer.js').FullAnswer} FullAnswer */

const ENDS = 48;

/**
 * @param {import('./site.js').Site} site
 * @param {FullAnswer} answer
 * @returns {{code: {start: string, end: string}[], endsInCode: boolean, openFence: boolean}}
 */
export function fencesOf(site, answer) {
  const { bodies, leaves, skip } = answer;
  const raw = bodies.filter((body) => rawTextIn(body, skip, Boolean(answer.bodySelector)));
  const sources = bodies.filter((body) => !raw.includes(body)).flatMap((body) => [...codeBlocksIn(body, site).values()]).flatMap((block) => block?.source ?? []);
  /** @param {Element} element */
  const isDecoration = (element) => element.matches(CONTROL) || isLineNumber(element, getComputedStyle(element));
  const code = sources.map((source) => textOf(leavesOf(source, (element) => element !== source && isDecoration(element))).replace(/[\s>]+/g, '').replaceAll('~~~', '```'))
    .filter(Boolean).map((text) => ({ start: [...text.slice(0, 2 * ENDS)].slice(0, ENDS).join(''), end: [...text.slice(-2 * ENDS)].slice(-ENDS).join('') }));
  const last = leaves.at(-1);
  const written = () => leaves.filter((leaf) => !sources.some((source) => contains(source, leaf)) && !closestMatch(leaf, 'code'));
  return {
    code,
    endsInCode: last !== undefined && sources.some((source) => contains(source, last)),
    openFence: /```|~~~/.test(textOf(leaves)) && leavesFenceOpen(writtenLines(written())),
  };
}

/** @param {Text[]} leaves */
function writtenLines(leaves) {
  const blocks = leaves.map((leaf) => pathToRoot(leaf).find((ancestor) => !getComputedStyle(ancestor).display.startsWith('inline')));
  /** @param {Text} leaf */
  const followsBreak = (leaf) => [leaf, leaf.parentElement].some((node) => node?.previousSibling?.nodeName === 'BR' || node?.previousSibling?.textContent?.endsWith('\n'));
  return leaves.map((leaf, i) => (blocks[i] !== blocks[i - 1] || followsBreak(leaf) ? `\n${leaf.data}` : leaf.data)).join('').split('\n');
}

/**
 * Follows CommonMark: a fence may be in a quotation or a list, and only a fence at least as long closes it.
 * @param {string[]} lines
 */
function leavesFenceOpen(lines) {
  let open = null;
  for (const line of lines) {
    const [, before = '', fence = '', info = ''] = /^([\s>]*(?:(?:[-*+]|\d+[.)]) +)?)(`{3,}|~{3,})(.*)$/.exec(line) ?? [];
    if (open?.quoted && line.trim() && !line.trimStart().startsWith('>')) open = null; // its quotation has ended
    if (!open && fence && !info.includes('`') && (fence[0] === '`' || /^\w+\s*$/.test(info) || fence.length === 3)) open = { fence, quoted: before.includes('>'), empty: !info.trim() };
    else if (open && fence.startsWith(open.fence) && !info.trim()) open = null;
    else if (open && line.trim()) open.empty = false;
  }
  return open !== null && !open.empty;
}
