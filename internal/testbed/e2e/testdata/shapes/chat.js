// What the hand-written chat pages share.

export const $ = (selector, root = document) => root.querySelector(selector);

/** Makes an element from its HTML. */
export function make(html) {
  const template = document.createElement('template');
  template.innerHTML = html.trim();
  return template.content.firstElementChild;
}

export const escape = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Takes the text out of a field. */
export function take(field) {
  const text = field.value;
  field.value = '';
  return text;
}

export function onEnter(field, send) {
  field.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' || event.shiftKey) return;
    event.preventDefault();
    send();
  });
}

/** Sends a prompt, and calls draw with the answer so far. */
export async function ask(prompt, draw) {
  const response = await fetch('api/chat', { method: 'POST', body: JSON.stringify({ prompt }) });
  let answer = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) draw((answer += chunk));
}

const inline = (text) => escape(text)
  .replace(/\*\*(.+?)\*\*/g, '<strong>$1</strong>').replace(/`(.+?)`/g, '<code>$1</code>').replace(/\[(.+?)\]\((.+?)\)/g, '<a href="$2">$1</a>');

function table(block) {
  const [head, , ...rows] = block.split('\n').map((line) => line.split('|').slice(1, -1));
  const row = (tag, cells) => `<tr>${cells.map((cell) => `<${tag}>${inline(cell.trim())}</${tag}>`).join('')}</tr>`;
  return `<table>${row('th', head)}${rows.map((cells) => row('td', cells)).join('')}</table>`;
}

/** Draws paragraphs, code blocks and tables. */
export function render(markdown) {
  return markdown.split('```').map((part, i) => {
    const [language, ...code] = part.split('\n');
    if (i % 2) return `<pre><code class="language-${language}">${escape(code.join('\n'))}</code></pre>`;
    return part.trim().split('\n\n').map((block) => (block.startsWith('|') ? table(block) : `<p>${inline(block)}</p>`)).join('');
  }).join('');
}
