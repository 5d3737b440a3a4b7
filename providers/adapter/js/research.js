// Follows a research run, whose report comes in a frame or a panel long after its turn has ended.
import { anyOf, collapseSpaces, precedes, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { canPress } from '../../../internal/browser/dom/js/enabled.js';
import { handleOf } from '../../../internal/browser/dom/js/handles.js';
import { markupName } from '../../../internal/browser/dom/js/names.js';
import { serialize } from '../../../internal/browser/dom/js/serialize.js';
import { isRendered, isVisible, visibleLine } from '../../../internal/browser/dom/js/visibility.js';
import { citationsOf } from './citations.js';
import { BUTTON } from './composer.js';
import { isInterface } from './interface.js';
import { digestOf, leavesOf } from './leaves.js';
import { errorsShown } from './outcome.js';
import { firstMatching } from './site.js';
import { watchedPrompt } from './watch.js';

/** @typedef {import('./site.js').Site} Site */

const COMPLETED = /^research complete/i;
const FAILED = /^research (was |has )?(failed|stopped|cancell?ed)/i;

/**
 * What follows the watched prompt in the chat's own document.
 * @param {Site} site
 */
export function findResearch(site) {
  const prompt = watchedPrompt();
  /** @param {string[] | undefined} selectors */
  const after = (selectors) => (prompt ? queryAll(anyOf(selectors)).filter((part) => isRendered(part) && precedes(prompt, part)) : []);
  const [work] = after(site.background_work);
  // A later research run in the same conversation has parts of its own.
  const next = after(site.background_work)[1];
  const own = (/** @type {Element} */ part) => !next || precedes(part, next);
  return {
    frame: handleOf(work?.matches('iframe') ? work : null),
    start: handleOf(after(site.research_start).filter(own).find((button) => isVisible(button) && canPress(button))),
    card: handleOf(after(site.artifact_card).findLast(own)),
    generating: queryAll(anyOf(site.generating)).some(isRendered),
    error: errorsShown(site, null, null).find(({ element }) => prompt && precedes(prompt, element))?.text.slice(0, 600) ?? '',
  };
}

/**
 * The state of the report in this document, and with read its content too.
 * @param {Site} site
 * @param {boolean} inFrame
 * @param {boolean} read
 */
export function observeReport(site, inFrame, read) {
  const report = firstMatching(site.research_report, isRendered).elements[0];
  // A report may say anything, so only a line outside its blocks tells how the run stands.
  const lines = inFrame ? leavesOf(document.body, (element) => element.matches('h1, h1 ~ *')).map((leaf) => collapseSpaces(leaf.data)) : [];
  const listed = firstMatching(site.research_sources, () => true).elements;
  const working = queryAll(anyOf(site.research_working)).some(isRendered) || queryAll(BUTTON).some((button) => /^stop research$/i.test(markupName(button)) && isRendered(button));
  const state = {
    address: location.href,
    inner: handleOf(inFrame ? queryAll('iframe').find(isRendered) : null),
    working,
    ended: Boolean(report) && !working && (inFrame ? lines.some((line) => COMPLETED.test(line)) : listed.length > 0),
    failure: lines.find((line) => FAILED.test(line)) ?? '',
    digest: report ? digestOf(report.textContent + listed.length) : '',
    chars: report?.textContent.length ?? 0,
  };
  if (!read || !report) return state;
  /** @param {Element} element */
  const skip = (element) => isInterface(element) || (inFrame && element.matches(':has(~ h1)') && COMPLETED.test(visibleLine(element)));
  const links = listed.length ? listed : queryAll('a[href^=http]', inFrame ? document.body : report);
  const numbered = (/** @type {Element} */ element) => (element.matches('[data-turn-source-index]') ? `[${Number(element.getAttribute('data-turn-source-index'))}]` : null);
  return {
    ...state,
    content: serialize([report], { rules: site, skip, replace: numbered }),
    citations: [...new Map(links.map((link) => citationsOf(link)[0]).map((one) => [one.url, one])).values()].filter(({ url }) => url),
  };
}
