// Recognises the steps of a sign-in by their fields and words.
import { closestMatch, collapseSpaces, queryAll } from './dom.js';
import { markupName } from './names.js';
import { isMasked } from './roles.js';
import { isVisible, visibleLine } from './visibility.js';

const LONG_PAGE = 2500;
const DIALOG = 'dialog, [role=dialog], [aria-modal=true]';
const TEXT_FIELD = 'input:not([type]), input:is([type=text i], [type=email i], [type=tel i], [type=number i], [type=password i])';

const SIGN_IN_WORDS = /\b(sign|log) ?-?(in|on)\b|anmelden|connexion|se connecter|iniciar sesi|entrar|accedi|inloggen|zaloguj|войти|вход|ログイン|登录|登入|로그인/i;
const CODE_WORDS = /\bcodes?\b|verif|\botp\b|\bpin\b|2fa|two.?(factor|step)|authenticat|c[oó]digo|codice|\bkod|код|コード|验证|驗證|認証|코드|인증/i;
const SECOND_FACTOR_WORDS = /(verification|security|confirmation|authentication|one.?time|log.?in|sign.?in|digit) (pass)?code|two.?(factor|step)|2fa|2-step|authenticator|\b(sent|texted|emailed)\b[^.]{0,40}\bcode\b|\bcode\b[^.]{0,30}\b(sent|texted|emailed)\b|bestätigungscode|code de vérification|código de verifica|验证码|認証コード|確認コード|인증 ?(번호|코드)|код подтверждения/i;
const OTHER_CODE_WORDS = /voucher|coupon|gift|promo|discount|redeem|referral|licen[cs]e|product key|serial|\b(zip|postal|post|tracking|bar|game|room|class|invite|sort|source) ?code|gutschein|rabatt|cup[oó]n|réduction|クーポン|优惠|兑换|промокод/i;
const RECOVERY_WORDS = /forgot|reset (your )?password|password reset|recover|trouble|vergessen|oublié|olvid/i;
const STEP_WORDS = /check your (e-?mail|inbox)|(magic|sign.?in|log.?in) link|(stay|keep me) signed in|trust this (device|browser)|(choose|pick|select) an account|verify (it.s you|your)|signing (you )?in|logging (you )?in|redirecting|please wait|^loading\b/i;
const USER_FIELD = '[type=email i], [autocomplete*=username i], [name*=user i], [name*=email i], [name*=login i], [name=identifier i]';

/**
 * What a form says that it is for.
 * @param {Element} field
 */
function purposeOf(field) {
  const dialog = closestMatch(field, DIALOG);
  const headings = queryAll('h1, h2, h3, legend', dialog ?? document.body).filter(isVisible).map(markupName);
  return [...headings, ...(dialog ? [] : [document.title, location.pathname])].join('\n');
}

/**
 * A password field alone may be an API key in a settings form. A sign-in page says what it is,
 * and a longer page only offers one.
 * @param {Element} field
 * @param {boolean} app
 */
function asksForPassword(field, app) {
  const dialog = closestMatch(field, DIALOG);
  if (!dialog && (app || collapseSpaces(document.body.innerText).length > LONG_PAGE)) return false;
  return SIGN_IN_WORDS.test([purposeOf(field), ...queryAll('button, input[type=submit]', dialog ?? document.body).map(markupName)].join('\n'));
}

/**
 * Boxes for a voucher look just like those for a second factor.
 * @param {Element} field
 */
function isForAnotherCode(field) {
  const around = closestMatch(field, `form, ${DIALOG}`) ?? document.body;
  const purpose = purposeOf(field);
  return OTHER_CODE_WORDS.test(`${purpose} ${markupName(field)} ${field.getAttribute('name')} ${visibleLine(around, 'nav, aside, header, footer').slice(0, LONG_PAGE)}`) && !SIGN_IN_WORDS.test(purpose)
    && !/two.?(factor|step)|2fa|authenticator|verification code/i.test(visibleLine(around));
}

/** @param {Element} field */
const namesOf = (field) => `${markupName(field)} ${['name', 'id', 'placeholder'].map((name) => field.getAttribute(name) ?? '').join(' ').replace(/[_-]|(?<=[a-z])(?=[A-Z])/g, ' ')}`;

/**
 * @param {Element[]} inputs those that are visible
 * @param {boolean} app whether the page has a composer
 * @param {string} text all of a short page
 */
export function signInSignals(inputs, app, text) {
  const fields = inputs.filter((input) => input.matches(TEXT_FIELD));
  const only = text && fields.length === 1 ? fields[0] : null;
  const boxes = text ? fields.filter((field) => field.matches('[maxlength="1"]')) : [];
  const code = fields.find((field) => field.matches('[autocomplete=one-time-code], #totpPin'))
    ?? (boxes.length >= 4 && (CODE_WORDS.test(`${document.title} ${text}`) || SIGN_IN_WORDS.test(purposeOf(boxes[0]))) ? boxes[0] : null)
    ?? (only && !only.matches(USER_FIELD) && SECOND_FACTOR_WORDS.test(`${document.title} ${text} ${namesOf(only)}`) && CODE_WORDS.test(namesOf(only) + (only.matches('[inputmode=numeric], [maxlength="6"]') ? ' code' : '')) ? only : null);
  return {
    signInForm: fields.some((field) => field.matches('[type=password i], [autocomplete=current-password]') && !field.matches('[autocomplete=new-password]') && asksForPassword(field, app))
      || Boolean(only?.matches(USER_FIELD) && SIGN_IN_WORDS.test(purposeOf(only))),
    codeField: Boolean(code && !isForAnotherCode(code)),
  };
}

/**
 * How much a page looks like a step of a sign-in that is under way. Here far less counts than would start a hand-off.
 * @returns {'form' | 'wait' | ''} 'wait' is for a page that only says so, or shows nothing yet
 */
export function signInStep() {
  if (!document.body) return 'wait';
  const dialog = queryAll(DIALOG).find((one) => isVisible(one) && queryAll(TEXT_FIELD, one).some(isVisible));
  const around = dialog ?? document.body;
  const text = visibleLine(around, 'script, style, nav, aside');
  if (text.length > LONG_PAGE || (!dialog && queryAll('textarea, [contenteditable]:not([contenteditable=false])').some(isVisible))) return '';
  const fields = queryAll(TEXT_FIELD, around).filter((field) => isVisible(field) && !closestMatch(field, 'nav, aside, header, footer, [role=search]'));
  const [first] = fields;
  const purpose = first ? purposeOf(first) : '';
  const isCode = () => (fields.length === 1 || first.matches('[maxlength="1"]')) && !isForAnotherCode(first)
    && (CODE_WORDS.test(`${namesOf(first)} ${purpose}`) || first.matches('[maxlength="6"], [maxlength="1"]'));
  if (first && ((fields.length <= 3 && (fields.some(isMasked) || SIGN_IN_WORDS.test(purpose) || RECOVERY_WORDS.test(purpose))) || isCode())) return 'form';
  const isBlank = !text && !queryAll('img, canvas, video, iframe, embed, input, button').some(isVisible);
  const headings = queryAll('h1, h2').filter(isVisible).map(markupName).join('\n');
  return isBlank || (text.length < 600 && (STEP_WORDS.test(text) || RECOVERY_WORDS.test(headings))) ? 'wait' : '';
}
