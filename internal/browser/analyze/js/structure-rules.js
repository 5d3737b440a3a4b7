// Rules on the document, its headings, lists, landmarks and ids.
import { cached, collapseSpaces, parentOf, queryAll } from '../../dom/js/dom.js';
import { NEVER_RENDERED, screenReaderName } from '../../dom/js/names.js';
import { headingLevel, roleOf } from '../../dom/js/roles.js';
import { hasLayoutBox } from '../../dom/js/visibility.js';
import { contentOf, hasDescendant, isExposed, parentPastSlots } from './nodes.js';

const LANDMARK_TAGS = 'header, footer, main, nav, aside, section, form, search, [role]';
const ID_REFERENCES = ['for', 'aria-labelledby', 'aria-describedby', 'aria-controls', 'aria-owns', 'aria-activedescendant', 'aria-errormessage'];

/** @param {Element} element */
function isLandmark(element) {
  const role = element.matches(LANDMARK_TAGS) ? roleOf(element) : '';
  return /^(banner|contentinfo|main|navigation|complementary|search)$/.test(role) || (/^(region|form)$/.test(role) && screenReaderName(element) !== '');
}

/**
 * Landmarks, and what is announced or reached without one.
 * @param {Element} element
 */
function needsNoLandmark(element) {
  return isLandmark(element) || element.matches('dialog, [aria-live=polite], [aria-live=assertive]') || /^(alert|alertdialog|dialog|log|status)$/.test(roleOf(element));
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function hasLooseContent(element) {
  if (NEVER_RENDERED.has(element.localName) || !isExposed(element) || needsNoLandmark(element) || element.matches('a[href^="#"], button, [role=button]')) return false;
  return element.matches('img:not([alt=""]), input, select, textarea, video, canvas')
    || contentOf(element).some((child) => (child instanceof Element ? hasLooseContent(child) : child instanceof Text && child.data.trim()));
}

/** @param {string | null} tag */
function isUnknownLanguage(tag) {
  try {
    return !new Intl.DisplayNames('en', { type: 'language', fallback: 'none' }).of(collapseSpaces(tag).split('-')[0]);
  } catch {
    return true;
  }
}

/**
 * Describes a child that is not allowed in a list.
 * @param {Element} list
 * @param {(child: Element) => boolean} belongs
 */
function strayIn(list, belongs) {
  const stray = contentOf(list).find((child) => (child instanceof Element ? isExposed(child) && !belongs(child) : child instanceof Text && child.data.trim()));
  return stray && (stray instanceof Element ? `holds a ${stray.localName.slice(0, 20)}` : 'holds bare text');
}

/**
 * These compare an element with others, so they are made for each audit.
 * @returns {Record<string, import('./nodes.js').Rule>}
 */
export function structureRules() {
  const headings = queryAll('h1, h2, h3, h4, h5, h6, [role=heading]').filter((element) => roleOf(element) === 'heading' && isExposed(element));
  const headingBefore = new Map(headings.slice(1).map((heading, i) => [heading, headings[i]]));
  const landmarks = queryAll(LANDMARK_TAGS).filter((element) => isLandmark(element) && isExposed(element));
  const mains = landmarks.filter((element) => roleOf(element) === 'main');
  const identityOf = (/** @type {Element} */ element) => `${roleOf(element)} ${screenReaderName(element).toLowerCase()}`;
  const alike = cached(() => Map.groupBy(landmarks, identityOf));
  const byId = cached(() => Map.groupBy(queryAll('[id]:not([id=""])'), (element) => element.getAttribute('id')));
  const referred = cached(() => new Set(ID_REFERENCES.flatMap((name) => queryAll(`[${name}]`).flatMap((element) => collapseSpaces(element.getAttribute(name)).split(' ')))));
  /**
   * @param {Element} element
   * @param {boolean} inUse whether to look at the ids that something refers to, or at the others
   */
  const sharesId = (element, inUse) => {
    const id = element.getAttribute('id') ?? '';
    const same = (byId().get(id) ?? []).filter((other) => other.getRootNode() === element.getRootNode());
    return same.length > 1 && same.find(hasLayoutBox) === element && referred().has(id) === inUse && `${same.length} elements have its id`;
  };
  const behindModal = document.querySelector('dialog:modal') !== null || queryAll('[aria-modal=true]').some(isExposed);
  const containsLandmark = (/** @type {Element} */ element) => element === document.body || hasDescendant(element, (inner) => needsNoLandmark(inner) && isExposed(inner));
  /** @type {Set<Element | null>} the elements whose children the rule "region" checks one by one */
  const divided = new Set([document.documentElement]);

  return {
    'document-title': { on: 'html', topOnly: true, fails: () => !document.title.trim() },
    'html-has-lang': { on: 'html', topOnly: true, fails: (html) => !collapseSpaces(html.getAttribute('lang')) },
    'html-lang-valid': { on: 'html[lang]', fails: (html) => collapseSpaces(html.getAttribute('lang')) && isUnknownLanguage(html.getAttribute('lang')) },
    'valid-lang': { on: '[lang]:not(html, [lang=""])', fails: (element) => isUnknownLanguage(element.getAttribute('lang')) && collapseSpaces(element.textContent) !== '' },
    'meta-viewport': {
      on: 'html', topOnly: true,
      fails() {
        const content = document.querySelector('meta[name=viewport i]')?.getAttribute('content') ?? '';
        const limit = /maximum-scale\s*=\s*([\d.]+)/i.exec(content);
        return /user-scalable\s*=\s*(no|0)\b/i.exec(content)?.[0] ?? (limit !== null && Number(limit[1]) < 2 && limit[0]);
      },
    },
    'page-has-heading-one': { on: 'html', topOnly: true, fails: () => !behindModal && !headings.some((heading) => headingLevel(heading) === 1) },
    'heading-order': {
      on: 'h2, h3, h4, h5, h6, [aria-level], [role=heading]',
      fails(heading) {
        const before = headingBefore.get(heading);
        return before && headingLevel(heading) > headingLevel(before) + 1 && `level ${headingLevel(heading)} follows level ${headingLevel(before)}`;
      },
    },
    list: { on: ':is(ul, ol):not([role])', fails: (list) => strayIn(list, (child) => roleOf(child) === 'listitem') },
    listitem: {
      on: 'li:not([role])',
      fails(item) {
        const container = parentPastSlots(item);
        return !container || (roleOf(container) !== 'list' && !container.matches('[role=none], [role=presentation]'));
      },
    },
    'definition-list': { on: 'dl:not([role])', fails: (list) => strayIn(list, (child) => child.matches('dt, dd, div')) },
    dlitem: { on: ':is(dt, dd):not([role])', fails: (item) => !parentPastSlots(item)?.matches('dl, dl > div') },
    'landmark-one-main': { on: 'html', topOnly: true, fails: () => !behindModal && !mains.length },
    'landmark-no-duplicate-main': { on: 'main, [role=main]', fails: (main) => mains.length > 1 && main === mains[0] },
    'landmark-unique': {
      on: LANDMARK_TAGS,
      fails(element) {
        const same = isLandmark(element) ? alike().get(identityOf(element)) ?? [] : [];
        return same.length > 1 && same[0] === element && `${same.length} have its role and name`;
      },
    },
    region: {
      on: '*', topOnly: true,
      fails(element) {
        if (!divided.has(parentOf(element)) || needsNoLandmark(element)) return false;
        if (!containsLandmark(element)) return hasLooseContent(element);
        divided.add(element);
        return contentOf(element).some((child) => child instanceof Text && child.data.trim());
      },
    },
    'duplicate-id-aria': { on: '[id]', includeAriaHidden: true, fails: (element) => sharesId(element, true) },
    'duplicate-id': { on: '[id]', includeAriaHidden: true, fails: (element) => sharesId(element, false) },
  };
}
