// Runs the accessibility rules over one document.
import { shadowRoots } from '../../dom/js/dom.js';
import { handleOf } from '../../dom/js/handles.js';
import { shortSelector } from '../../dom/js/selectors.js';
import { ARIA_RULES } from './aria-rules.js';
import { CONTRAST_RULE } from './contrast-rule.js';
import { NAME_RULES } from './name-rules.js';
import { listNodes } from './nodes.js';
import { structureRules } from './structure-rules.js';

/**
 * @param {Element} scope
 * @param {string[]} ids of the rules to run
 * @param {number} limit how many elements to list for each
 * @param {number} largest how many elements may be audited
 */
export function auditWithin(scope, ids, limit, largest) {
  const all = listNodes(scope, largest);
  if (all.length > largest) return { tooLarge: true };
  /** @type {Record<string, import('./nodes.js').Rule>} */
  const rules = { ...NAME_RULES, ...ARIA_RULES, ...structureRules(), 'color-contrast': CONTRAST_RULE };
  const findings = ids.map((id) => {
    const { on, fails, includeAriaHidden, topOnly } = rules[id];
    const found = { count: 0, undecided: 0, places: /** @type {object[]} */ ([]) };
    const matching = new Set([document, ...shadowRoots()].flatMap((root) => [...root.querySelectorAll(on)]));
    for (const node of !matching.size || (topOnly && window !== top) ? [] : all) {
      const { element } = node;
      const fault = (node.exposed || includeAriaHidden) && matching.has(element) && fails(element, node);
      if (fault === null) found.undecided++;
      if (!fault || ++found.count > limit) continue;
      found.places.push({ handle: handleOf(element), selector: shortSelector(element), note: typeof fault === 'string' ? fault : '' });
    }
    return found;
  });
  return { findings, frames: all.filter(({ element, exposed }) => exposed && element.matches('iframe, frame')).map(({ element }) => handleOf(element)) };
}
