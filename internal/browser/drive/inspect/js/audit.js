// Runs the accessibility rules over one document.
import { ARIA_RULES } from './aria-rules.js';
import { CONTRAST_RULE } from './contrast-rule.js';
import { NAME_RULES } from './name-rules.js';
import { shortSelector } from './selectors.js';
import { structureRules } from './structure-rules.js';
import { survey } from './survey.js';

/**
 * @param {Element} scope
 * @param {(element: Element) => number} handleFor
 * @param {string[]} ids of the rules to run
 * @param {number} most how many elements to list for each
 */
export function auditWithin(scope, handleFor, ids, most) {
  /** @type {Record<string, import('./survey.js').Rule>} */
  const rules = { ...NAME_RULES, ...ARIA_RULES, ...structureRules(), 'color-contrast': CONTRAST_RULE };
  const all = survey(scope);
  const findings = ids.map((id) => {
    const { on, fails, drawn, topOnly } = rules[id];
    const found = { count: 0, undecided: 0, places: /** @type {object[]} */ ([]) };
    for (const met of topOnly && window !== top ? [] : all) {
      const fault = (met.exposed || drawn) && met.element.matches(on) && fails(met.element, met);
      if (fault === null) found.undecided++;
      if (!fault || ++found.count > most) continue;
      found.places.push({ handle: handleFor(met.element), selector: shortSelector(met.element), note: typeof fault === 'string' ? fault : '' });
    }
    return found;
  });
  return { findings, frames: all.filter(({ element, exposed }) => exposed && element.matches('iframe, frame')).map(({ element }) => handleFor(element)) };
}
