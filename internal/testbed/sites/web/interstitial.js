// The captcha page and the sign-in page.
import { clear, cleared } from './obstacle.js';

const { kind, provider, continue: next } = document.body.dataset;
if (kind === 'captcha') window._cf_chl_opt = { cType: 'managed' };

document.forms[0].addEventListener('submit', (event) => {
  event.preventDefault();
  clear(provider, kind);
});

if (provider) cleared(provider, kind).then(() => (next ? location.replace(next) : location.reload()));
