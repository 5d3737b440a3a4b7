// Runs the accessibility rules over one document.
import { handleOf, shadowRoots } from '../../dom/js/dom.js';
import { shortSelector } from '../../dom/js/selectors.js';
import { ARIA_RULES } from './aria-rules.js';
import { CONTRAST_RULE } from './contrast-rule.js';
import { NAME_RULES } from './name-rules.js';
import { structureRules } from './structure-rules.js';
import { survey } from './survey.js';

/**
 * @param {Element} scope
 * @param {string[]} ids of the rules to run
 * @param {number} most how many elements to list for each
 * @param {number} largest how many elements it may take on
 */
export function auditWithin(scope, ids, most, largest) {
  const all = survey(scope, largest);
  if (all.length > largest) return { tooLarge: true };
  /** @type {Record<string, import('./survey.js').Rule>} */
  const rules = { ...NAME_RULES, ...ARIA_RULES, ...structureRules(), 'color-contrast': CONTRAST_RULE };
  const findings = ids.map((id) => {
    const { on, fails, drawn, topOnly } = rules[id];
    const found = { count: 0, undecided: 0, places: /** @type {object[]} */ ([]) };
    const matching = new Set([document, ...shadowRoots()].flatMap((root) => [...root.querySelectorAll(on)]));
    for (const met of !matching.size || (topOnly && window !== top) ? [] : all) {
      const { element } = met;
      const fault = (met.exposed || drawn) && matching.has(element) && fails(element, met);
      if (fault === null) found.undecided++;
      if (!fault || ++found.count > most) continue;
      found.places.push({ handle: handleOf(element), selector: shortSelector(element), note: typeof fault === 'string' ? fault : '' });
    }
    return found;
  });
  return { findings, frames: all.filter(({ element, exposed }) => exposed && element.matches('iframe, frame')).map(({ element }) => handleOf(element)) };
}
