// Sends a form without leaving the page, so that nothing else comes to lie under a second click.

/** @type {Record<string, string>} */
const DONE = { once: 'Allowed once.', place: 'Allowed until this client disconnects.', decline: 'Declined.', cancel: 'Cancelled.' };

/**
 * Leaves a form in its place, with its outcome and nothing more to press.
 * @param {Element} form
 * @param {string} outcome
 */
export function settle(form, outcome) {
  const status = form.querySelector('[role=status]');
  if (!(status instanceof HTMLElement) || form.classList.contains('settled')) return;
  const hadFocus = form.contains(document.activeElement);
  form.classList.add('settled');
  form.setAttribute('data-settled', String(performance.now()));
  form.querySelectorAll('button').forEach((button) => { button.disabled = true; });
  form.querySelectorAll('a.button').forEach((link) => link.removeAttribute('href'));
  status.textContent = outcome;
  if (hadFocus) status.focus();
}

/** @param {() => void} [after] is called when a form has been answered */
export function sendFormsInPlace(after) {
  document.addEventListener('submit', async (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (form.method !== 'post') return;
    event.preventDefault();
    if (form.dataset.sending) return;
    const fields = new FormData(form, event.submitter);
    const action = String(fields.get('action'));
    form.dataset.sending = 'true';
    const response = await fetch(form.getAttribute('action') ?? '', { method: 'POST', body: new URLSearchParams([...fields].map(([name, value]) => [name, String(value)])) }).catch(() => null);
    delete form.dataset.sending;
    const status = form.querySelector('[role=status]');
    if (response?.ok && DONE[action]) settle(form, DONE[action]);
    else if (response?.status === 404 || response?.status === 410) settle(form, 'That was no longer waiting, so your answer changed nothing.');
    else if (status) status.textContent = !response?.ok ? 'That did not get through. Try again.' : action === 'done' ? 'The page has been checked again.' : '';
    after?.();
  });
}
