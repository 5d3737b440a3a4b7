// The demo's chat page. It has no manifest: the adapter finds its parts by structure.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 */
const the = (tag) => /** @type {HTMLElementTagNameMap[Tag]} */ (document.querySelector(tag));
const challenge = /** @type {HTMLElement} */ (document.querySelector('.h-captcha'));

/** @param {string} role */
function addMessage(role) {
  const message = the('main').appendChild(document.createElement('article'));
  message.className = role;
  return message;
}

the('form').addEventListener('submit', async (event) => {
  event.preventDefault();
  const prompt = the('textarea').value;
  if (!prompt.trim() || the('button').textContent === 'Stop') return;
  the('textarea').value = '';
  the('button').textContent = 'Stop';
  addMessage('user').textContent = prompt;
  const answer = addMessage('assistant');
  const response = await fetch('chat', { method: 'POST', body: prompt });
  let html = '';
  for await (const piece of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    answer.innerHTML = html += piece; // the demo's own canned markup, never the prompt
    answer.scrollIntoView(false);
  }
  the('button').textContent = 'Send';
});

the('input').addEventListener('change', () => fetch('pass', { method: 'POST' }));
new EventSource('challenge').addEventListener('message', ({ data }) => {
  challenge.hidden = data !== 'shown';
  the('input').checked = false;
});
