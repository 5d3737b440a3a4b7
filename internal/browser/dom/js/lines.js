// Writes the tree as lines. Text from the page is put between NULs, so that Go screens each piece separately.

/**
 * @typedef {object} Item
 * @property {string} role "text" and "code" have only a value
 * @property {string} [name]
 * @property {string[]} [states]
 * @property {string} [ref]
 * @property {string} [value]
 * @property {string} [inRow] its text when its row is written as one line
 * @property {number} [frame] the handle of the iframe whose content goes below it
 * @property {Item[]} [children]
 * @property {Node} [node] where a leaf is on the page
 * @property {Element} [box] where a group is
 */

/** @typedef {{lines: string[], frames: {line: number, depth: number, handle: number}[]}} Written */

// A long text is cut into lines of this length, so that a budget can fall between them.
const MAX_LINE_LENGTH = 1500;

/** @param {string} text */
function piece(text) {
  return `\0${text.toWellFormed().replaceAll('\0', '').replaceAll('[ref=', '[ref =')}\0`;
}

/**
 * @param {string} text
 * @param {number} limit
 */
export function truncate(text, limit) {
  return text.length > limit ? `${text.slice(0, limit)}…` : text;
}

/** @param {Item} item */
export function headOf({ role, name, states = [], ref }) {
  const quoted = name ? ` "${piece(truncate(name, 300).replaceAll('"', '\\"'))}"` : '';
  return `${role}${quoted}${states.map((state) => ` [${state}]`).join('')}${ref ? ` [ref=${ref}]` : ''}`;
}

/**
 * @param {string} text
 * @param {string} separator where it is best cut
 */
function chunksOf(text, separator) {
  const chunks = [];
  for (let start = 0, end; start < text.length; start = end + (text[end] === separator ? 1 : 0)) {
    end = start + MAX_LINE_LENGTH;
    const best = end < text.length ? text.slice(start, end).lastIndexOf(separator) : 0;
    if (best > 0) end = start + best;
    chunks.push(text.slice(start, end));
  }
  return chunks;
}

/**
 * A row of plain cells is one line, with its controls below it.
 * @param {Item} row
 * @returns {Item}
 */
function flattened(row) {
  const cells = row.children ?? [];
  const inside = cells.flatMap((cell) => cell.children ?? []);
  if (!cells.every((cell) => /cell$|header$/.test(cell.role)) || inside.some((item) => item.inRow === undefined)) return row;
  const value = cells.map((cell) => (cell.children ?? []).map((item) => item.inRow).filter(Boolean).join(' ').replaceAll('|', '\\|')).join(' | ');
  const operable = [...cells.filter((cell) => cell.ref).map((cell) => ({ ...cell, name: cell.children?.[0]?.inRow, children: [] })), ...inside];
  return value.length > MAX_LINE_LENGTH ? row : { ...row, value, children: operable.filter((item) => item.role !== 'text' && (item.ref || item.role !== 'heading')) };
}

/**
 * @param {Item} given
 * @param {number} depth
 * @param {Written} out
 */
function writeItem(given, depth, out) {
  const item = given.role === 'row' ? flattened(given) : given;
  const indent = '  '.repeat(Math.min(depth, 20));
  let { value = '', children = [] } = item;
  if (item.role === 'text') {
    for (const chunk of chunksOf(value, ' ')) out.lines.push(`${indent}- text: ${piece(chunk)}`);
    return;
  }
  if (item.role === 'code') {
    const fence = '`'.repeat((value.match(/`+/g) ?? []).reduce((limit, run) => Math.max(limit, Math.min(run.length, 20) + 1), 3));
    for (const chunk of chunksOf(value, '\n')) out.lines.push(`${indent}- code:\n${piece(`${fence}\n${chunk}\n${fence}`)}`);
    return;
  }
  if (!value && children[0]?.role === 'text' && (children[0].value ?? '').length <= MAX_LINE_LENGTH) [{ value = '' }, ...children] = children;
  out.lines.push(`${indent}- ${headOf(item)}${value ? `: ${piece(value)}` : ''}`);
  if (item.frame) out.frames.push({ line: out.lines.length - 1, depth: depth + 1, handle: item.frame });
  for (const child of children) writeItem(child, depth + 1, out);
}

/**
 * @param {Item[]} items
 * @returns {Written}
 */
export function linesFor(items) {
  const out = { lines: [], frames: [] };
  for (const item of items) writeItem(item, 0, out);
  return out;
}
