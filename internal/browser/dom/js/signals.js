// Gathers the plain facts from which Go recognises a page that needs the human.
import { anyOf, closestMatch, contains, hasFewerThan, hintsOf, pathToRoot, queryAll } from './dom.js';
import { isInert } from './enabled.js';
import { signInSignals } from './sign-in.js';
import { isVisible, visibleLine } from './visibility.js';

/**
 * @typedef {object} Markers a site's own selectors
 * @property {string[]} [composer]
 * @property {string[]} [signed_out]
 * @property {string[]} [consent]
 * @property {string[]} [limit]
 * @property {string[]} [turn]
 * @property {string[]} [user_turn]
 */

const SHORT_PAGE = 600;
const WIDGETS = {
  cloudflare: '#challenge-form, #challenge-running, #challenge-stage',
  turnstile: '.cf-turnstile, :has(> input[name=cf-turnstile-response])',
  recaptcha: '.g-recaptcha:not([data-size=invisible], button, input)',
  hcaptcha: '.h-captcha:not([data-size=invisible], button, input)',
  arkose: '#arkose_iframe, #FunCaptcha',
};
const TOKEN_FIELD = '[name=cf-turnstile-response], [name=g-recaptcha-response], [name=h-captcha-response]';
const NOTICE = '[role=alert], [role=alertdialog], [role=dialog], dialog, [role=status], '
  + '[class*=toast i], [class*=snackbar i], [class*=snack-bar i], [class*=banner i]';
const DIALOG = 'dialog, [role=dialog], [role=alertdialog], [id*=consent i], [class*=consent i]';
const CONSENT_WORDS = /cookie|consent|terms of (use|service)|privacy policy|einwillig|datenschutz|confidentialit|privacidad|同意/i;

/**
 * @param {Markers} markers
 * @param {boolean} isChat whether the page is a provider's, whose composer must not be blocked
 * @returns {Record<string, unknown>} the fields of intervention.Signals that the page can supply
 */
export function readSignals(markers, isChat) {
  const content = `${anyOf(markers.turn)}, ${anyOf(markers.user_turn)}, pre, [class*=markdown i], [role=log]`;
  /** @param {string} selector */
  const shown = (selector) => queryAll(selector).filter((element) => isVisible(element) && !closestMatch(element, content));
  /** @param {string[] | undefined} selectors */
  const marked = (selectors) => queryAll(anyOf(selectors)).find(isVisible);
  const composer = queryAll(`${anyOf(markers.composer)}, textarea, [contenteditable]:not([contenteditable=false])`).find(isVisible);
  const app = Boolean(composer);
  const text = app ? '' : shortPageText();
  const limit = marked(markers.limit);
  return {
    title: document.title,
    app,
    text,
    frames: shown('iframe[src]').filter((frame) => isOnScreen(frame) && !isSolved(frame) && !frame.closest('.grecaptcha-badge'))
      .map((frame) => /** @type {HTMLIFrameElement} */ (frame).src),
    widgets: [
      ...Object.entries(WIDGETS).filter(([, selector]) => shown(selector).some((widget) => !isSolved(widget))).map(([name]) => name),
      ...(text && [...document.scripts].some((script) => script.text.includes('_cf_chl_opt')) ? ['cloudflare'] : []),
      ...(text && shown('[id*=captcha i], [class*=captcha i]').some(isOwnCaptcha) ? ['captcha'] : []),
    ],
    notices: shown(NOTICE).filter((notice) => !closestMatch(notice, 'nav, aside') && !notice.querySelector(content))
      .slice(0, 8).map((notice) => visibleLine(notice)).filter((notice) => notice && notice.length < SHORT_PAGE),
    ...signInSignals(shown('input'), app, text),
    signedOut: Boolean(marked(markers.signed_out)),
    consent: Boolean(marked(markers.consent)) || (isChat && composer !== undefined && shown(DIALOG).some((dialog) => asksConsent(dialog, composer))),
    limit: limit ? visibleLine(limit).slice(0, SHORT_PAGE) || 'A usage limit was reached.' : '',
  };
}

/**
 * A cookie bar at the edge of the page blocks nothing, so it does not count.
 * @param {Element} dialog
 * @param {Element} composer
 */
function asksConsent(dialog, composer) {
  if (contains(dialog, composer) || !CONSENT_WORDS.test(visibleLine(dialog)) || !dialog.querySelector('button, [role=button]')) return false;
  const { left, top, width, height } = composer.getBoundingClientRect();
  const over = document.elementFromPoint(left + width / 2, top + height / 2);
  return dialog.matches(':modal') || isInert(composer) || Boolean(over && !contains(over, composer) && !contains(composer, over));
}

function shortPageText() {
  const body = document.body;
  if (!body || !hasFewerThan(body, 301)) return '';
  const text = visibleLine(body, 'script, style, nav, aside');
  return text.length < SHORT_PAGE ? text : '';
}

/** @param {Element} element */
function isOnScreen(element) {
  const { width, height, bottom } = element.getBoundingClientRect();
  return width > 20 && height > 20 && bottom + scrollY > 0;
}

/**
 * A passed challenge leaves its token in a field beside it.
 * @param {Element} widget
 */
function isSolved(widget) {
  const field = pathToRoot(widget).slice(0, 4).map((ancestor) => ancestor.querySelector(TOKEN_FIELD)).find(Boolean);
  return Boolean(/** @type {HTMLInputElement | null | undefined} */ (field)?.value);
}

/**
 * A site's home-made captcha: named as one, with something to operate.
 * @param {Element} element
 */
function isOwnCaptcha(element) {
  const operable = 'input:not([type=hidden]), button, canvas, [role=checkbox], [role=slider]';
  return / captcha /.test(hintsOf(element)) && (element.matches(operable) || [...element.querySelectorAll(operable)].some(isVisible));
}

