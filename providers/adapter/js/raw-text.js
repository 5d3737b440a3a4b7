// Recognises an answer that the page shows as the model wrote it, with no Markdown rendered.
import { CONTROL, isStyledAsCode } from '../../../internal/browser/dom/js/code.js';
import { commonAncestor, contains, hintsOf, parentOf, pathToRoot, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { FORMULA } from '../../../internal/browser/dom/js/maths.js';
import { escapeHtml } from '../../../internal/browser/dom/js/serialize.js';
import { isRendered } from '../../../internal/browser/dom/js/visibility.js';
import { leavesOf, textOf } from './leaves.js';

const MARKUP = `strong, b, em, i, del, s, sub, sup, code, kbd, a, h1, h2, h3, h4, h5, h6, blockquote, table, [role=table], .cm-content, ${FORMULA}`;

/**
 * The element in a body that contains all of its text, if that text is raw.
 * @param {Element} body
 * @param {(element: Element) => boolean} skip
 * @param {boolean} named the manifest knows this body, so a pre in it is a code block
 * @returns {Element | null}
 */
export function rawTextIn(body, skip, named) {
  const leaves = leavesOf(body, skip);
  if (!leaves.length) return null;
  const container = commonAncestor(leaves[0], leaves[leaves.length - 1]);
  const around = pathToRoot(container).filter((element) => contains(body, element));
  /** @param {Element} element */
  const read = (element) => isRendered(element) && !pathToRoot(element).some((outer) => contains(body, outer) && skip(outer));
  /** @param {Element} element */
  const decorated = (element) => {
    if (element instanceof HTMLAnchorElement && element.getAttribute('href') === element.textContent) return false;
    return element.matches(`${MARKUP}, [class*=mono]`) || !getComputedStyle(element).display.startsWith('inline');
  };
  if (around.some((element) => element.matches(MARKUP) || (element !== body && element.matches('li')))) return null;
  if (queryAll('img, hr', body).some(read) || queryAll(':not(br)', container).some((element) => element.textContent && decorated(element) && read(element))) return null;
  const pre = around.find((element) => element.matches('pre'));
  if (pre && (named || isCodeBlock(pre))) return null;
  const text = textOf(leaves);
  if (around.some((element) => isStyledAsCode(element)) && !text.includes('```') && / (code|codeblock|language|hljs|highlight) /.test(around.map(hintsOf).join(''))) return null;
  // A renderer writes a newline after each br, and a page that only breaks lines writes none.
  if (container.querySelector('br')) return text.includes('\n') ? null : container;
  if (getComputedStyle(container).whiteSpaceCollapse !== 'collapse') return /^\s*\n +\S/.test(text) ? null : container;
  // A page may forget to keep line breaks. Those of indented HTML are not the model's.
  return /^\S.*\n\S/s.test(text) && leaves.every((leaf) => parentOf(leaf) === container) ? container : null;
}

/** @param {Element} pre */
function isCodeBlock(pre) {
  const near = pathToRoot(pre).slice(0, 3);
  return Boolean(pre.querySelector(CONTROL)) || near.some((element) => / (markdown|prose|code|language|hljs|highlight) /.test(hintsOf(element)));
}

/**
 * Drops the "Bot: " with which a page begins an answer's own text, and all that comes before it on
 * a page whose whole transcript is one text.
 * @param {string} html
 * @param {import('./answer.js').Found} answer
 * @param {string} prompt
 */
export function withoutSpeakers(html, { labelled, loose }, prompt) {
  const [, tags, text] = /^((?:<[^>]+>|\s)*)(.*)$/s.exec(html) ?? [];
  const asked = escapeHtml(prompt.trim());
  const at = loose && asked ? text.lastIndexOf(`${asked}\n`) : -1;
  const inLog = at > 0 && /(^|\n)((you|me|user|human):|&#62;) ?$/i.test(text.slice(0, at));
  const own = inLog ? text.slice(at + asked.length).trimStart() : text;
  return tags + (inLog || labelled ? own.replace(/^(assistant|ai|bot|chatbot|agent):\s/i, '') : own);
}
