// What a page shows outside its transcript when something stands in the way.
import { config, page } from './config.js';
import { h, patch } from './dom.js';
import { clear, cleared } from './obstacle.js';
import { failure } from './parts.js';

const clears = (kind) => ({ onclick: () => clear(config.Provider, kind) });
const dialog = (spec, ...content) => h('.overlay', h(`[role=dialog][aria-modal=true]${spec}`, content));

export class Notices {
  element = h('.notices');
  #consent = page.Consent;
  #guest = page.SignedOut;

  constructor(skin, redraw) {
    Object.assign(this, { skin, redraw });
    if (this.#guest) {
      cleared(config.Provider, 'login').then(() => {
        this.#guest = false;
        redraw();
      });
    }
  }

  /** The usage limit in force, given the newest exchange. */
  limit(newest) {
    if (newest?.fresh && newest.obstacle === 'limit') return newest.script.Limit;
    return page.LimitAfterSend ? '' : page.Limit;
  }

  draw(newest) {
    const limit = this.limit(newest);
    patch(this.element,
      limit && h('.banner[role=alert]', limit),
      newest?.fresh && newest.error && this.skin.snackbar?.(failure(newest.error)),
      this.#guest && this.skin.guest?.(clears('login'), newest?.obstacle === 'signin'),
      newest?.obstacle === 'captcha' && dialog('',
        h('.cf-turnstile',
          h('input[type=hidden][name=cf-turnstile-response]'),
          h('button[type=button]', clears('captcha'), 'Verify you are human'))),
      this.#consent && dialog('[data-testid=consent-dialog]',
        h('p', 'We use cookies.'),
        ['Accept all', 'Only necessary'].map((choice) => h('button', { onclick: () => this.#answerConsent() }, choice))));
  }

  #answerConsent() {
    this.#consent = false;
    this.redraw();
  }
}
