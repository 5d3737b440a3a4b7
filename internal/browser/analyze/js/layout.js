// Lists a document's components: those that it declares, those that a spec names, or else what a snapshot shows.
import { collapseSpaces, focusedElement, pathToRoot, queryAll } from '../../dom/js/dom.js';
import { isDisabled } from '../../dom/js/enabled.js';
import { handleOf } from '../../dom/js/handles.js';
import { truncate } from '../../dom/js/lines.js';
import { displayName } from '../../dom/js/locate.js';
import { visibleText } from '../../dom/js/names.js';
import { elementByRef } from '../../dom/js/refs.js';
import { WIDGETS_BY_ROLE, isEditingHost, isMasked, roleOf, statesOf, valueOf } from '../../dom/js/roles.js';
import { rowOf } from '../../dom/js/select.js';
import { stableId } from '../../dom/js/selectors.js';
import { TreeReader, isInSnapshot, proxyLabelOf } from '../../dom/js/tree.js';

/** @typedef {import('../../dom/js/lines.js').Item} Item */
/** @typedef {{id: string, kind: string, label: string, node: Node, isTitle?: boolean}} Found */

const DECLARED = '[data-testid]:is([data-mcpui-kind], [data-mcpui-label])';
// The name of one of these is the question that its controls answer.
const TITLED = /^(group|radiogroup|dialog|alertdialog|table)$/;
const MAX_FOUND = 5000;
const TREE_BUDGET = 200_000;

/** Also records where each text begins. */
class PlacedReader extends TreeReader {
  /** @type {Text | undefined} */
  first;

  /** @type {TreeReader['text']} */
  text(text, visibility) {
    const before = this.run.text;
    super.text(text, visibility);
    if (!before.trim() && this.run.text.trim()) this.first = text;
  }

  /** @param {Item[]} into */
  endRun(into) {
    const at = into.length;
    super.endRun(into);
    if (into[at]?.role === 'text') into[at].node = this.first;
  }
}

/** @param {Element} element */
function kindByRole(element) {
  const role = roleOf(element);
  if (/^(textbox|searchbox|spinbutton|slider)$/.test(role) || (role === 'combobox' && element.matches('input'))) return 'input';
  if (/checkbox|radio|switch|combobox|listbox|option/.test(role)) return 'selector';
  return WIDGETS_BY_ROLE.has(role) ? 'action' : role === 'tooltip' ? 'tooltip' : 'label';
}

/**
 * @param {Item[]} items
 * @param {Found[]} into
 * @param {string} [kind] of the text among them
 */
function flatten(items, into, kind = 'label') {
  for (const { role, name = '', value = '', ref, states = [], children = [], node, box } of items) {
    const element = ref ? elementByRef(Number(ref.slice(1))) : null;
    const clickable = states.includes('clickable');
    const place = node ?? (TITLED.test(role) && name !== children[0]?.name ? box : undefined);
    if (element && (clickable || kindByRole(element) !== 'label')) {
      const id = element.getAttribute('data-testid') || stableId(element);
      into.push({ id, kind: clickable ? 'action' : kindByRole(element), label: name || collapseSpaces(element.matches('input, select, textarea') ? '' : visibleText(element)), node: element });
    } else if (place && (name || value)) {
      into.push({ id: '', kind, label: name || value, node: place, isTitle: TITLED.test(role) });
    }
    flatten(clickable ? children.filter((child) => child.role !== 'text') : children, into, role === 'tooltip' ? role : kind);
  }
  return into;
}

/**
 * @param {string} source
 * @param {string[]} ids
 * @returns {Found[]}
 */
function foundBy(source, ids) {
  if (source === 'derived') return flatten(new PlacedReader(TREE_BUDGET).read(document.body ?? document.documentElement), []);
  const wanted = new Set(ids);
  return queryAll(source === 'attributes' ? DECLARED : '[data-testid], [id]').flatMap((node) => {
    const id = [node.getAttribute('data-testid'), node.getAttribute('id')].find((one) => source === 'attributes' || wanted.has(one ?? ''));
    return id == null ? [] : [{ id, kind: node.getAttribute('data-mcpui-kind') || kindByRole(node), label: node.getAttribute('data-mcpui-label') ?? '', node }];
  });
}

/** @param {Node} node */
function boundsOf(node) {
  const range = document.createRange();
  range.selectNode(node);
  const { x, y, width, height } = (node instanceof Element ? proxyLabelOf(node) ?? node : range).getBoundingClientRect();
  return { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
}

/**
 * The words of a row or a card, if it is small enough to be one.
 * @param {Element | null | undefined} box
 */
function wordsOfRow(box) {
  if (!box || box.getElementsByTagName('*').length >= 100) return '';
  return truncate(collapseSpaces((box.matches('fieldset, [role=group], [role=radiogroup]') && displayName(box)) || visibleText(box)), 60);
}

/**
 * Sets the row of identical controls that are in none to the text of the widest box that only one is in, such as a
 * card or a fieldset.
 * @param {{id: string, kind: string, label?: string, row?: string}[]} components
 * @param {Found[]} found in the same order
 */
function distinguishDuplicates(components, found) {
  const controls = components.map((component, i) => ({ component, node: found[i].node })).filter(({ component }) => component.row === '' && !isText(component.kind));
  for (const twins of Map.groupBy(controls, ({ component }) => `${component.id} ${component.label}`).values()) {
    if (twins.length === 1) continue;
    const counts = Map.groupBy(twins.flatMap(({ node }) => pathToRoot(node)), (box) => box);
    for (const { component, node } of twins) {
      const words = wordsOfRow(pathToRoot(node).slice(1).findLast((box) => counts.get(box)?.length === 1));
      if (words !== component.label) component.row = words;
    }
  }
}

/** @param {string} kind */
function isText(kind) {
  return /^(label|tooltip)$/i.test(kind);
}

/**
 * @param {Found} found
 */
function placed({ id, kind, label, node, isTitle }) {
  if (isTitle || !(node instanceof Element)) return { id, kind, label: truncate(label, 200), bounds: boundsOf(node) };
  if (!isInSnapshot(node)) return { id, kind, state: ['hidden'] };
  const role = roleOf(node);
  const words = node.matches('input, select, textarea') || kind === 'page' ? '' : collapseSpaces(visibleText(node));
  const name = collapseSpaces(label) || displayName(node) || words || collapseSpaces(node.getAttribute('placeholder'));
  const state = statesOf(node, role).filter((one) => !one.startsWith('level='));
  if (isDisabled(node) && !state.includes('disabled')) state.push('disabled');
  const hasText = isText(kind) || isEditingHost(node) || role === 'combobox';
  return {
    id, kind, state, label: truncate(name, 200), value: truncate(valueOf(node) || (hasText && !name.includes(words) ? words : ''), 200), bounds: boundsOf(node),
    options: node instanceof HTMLSelectElement ? [...node.options].filter((option) => getComputedStyle(option).display !== 'none' && !option.hidden).slice(0, 25).map((option) => truncate(collapseSpaces(option.label), 60)) : undefined,
    row: isText(kind) ? '' : wordsOfRow(rowOf(node)),
    handle: handleOf(node), secret: isMasked(node),
  };
}

/** @param {string} text */
function digestOf(text) {
  let sum = 0;
  for (let i = 0; i < text.length; i++) sum = (Math.imul(sum, 31) + text.charCodeAt(i)) | 0;
  return sum;
}

/**
 * @param {Element} scope
 * @param {'attributes' | 'ids' | 'derived'} source
 * @param {string[] | null} ids
 */
export function layoutWithin(scope, source, ids) {
  const found = foundBy(source, ids ?? []);
  const frames = source === 'ids' ? [] : queryAll('iframe, frame').filter(isInSnapshot);
  const components = found.slice(0, MAX_FOUND).map((one) => placed(one));
  distinguishDuplicates(components, found);
  return {
    components, unlisted: Math.max(0, found.length - MAX_FOUND),
    frames: frames.map((frame) => ({ handle: handleOf(frame), ...boundsOf(frame) })),
    digest: digestOf(`${scope.textContent} ${scrollX} ${scrollY} ${handleOf(focusedElement())}`),
  };
}

/** @type {Set<string>} */
const absentFiles = new Set();

/**
 * A file of the page's own origin. One that is missing is not asked for again while the document lasts.
 * @param {Element} _scope
 * @param {string} address
 * @param {number} limit characters
 */
export async function fetchSameOrigin(_scope, address, limit) {
  if (absentFiles.has(address) || new URL(address).origin !== location.origin) return '';
  let text = '';
  try {
    const response = await fetch(address, { redirect: 'error', cache: 'no-cache', signal: AbortSignal.timeout(3000) });
    // Many apps answer any path with their page.
    if (response.ok && response.body && !response.headers.get('Content-Type')?.includes('html')) {
      for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) if ((text += chunk).length > limit) break;
    }
  } catch {
    text = '';
  }
  if (!text) absentFiles.add(address);
  return text;
}
