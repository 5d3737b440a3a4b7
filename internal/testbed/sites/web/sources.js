// NotebookLM's sources. A row appears only after the dialog has gone, and is busy for a while.
import { upload } from './backend.js';
import { page } from './config.js';
import { h } from './dom.js';

export const sources = h('div', h('.single-source-container', 'tides.txt'));

async function add(file) {
  const id = await upload(file);
  const row = sources.appendChild(h('.single-source-container', file.name, h('progress')));
  setTimeout(() => {
    row.lastChild.remove();
    if (id === null) Object.assign(row, { className: 'single-source-container single-source-error-container', title: 'This source could not be read.' });
  }, 500);
}

export const busySources = () => sources.querySelector('progress') !== null;

export function openSources() {
  const onchange = () => {
    dialog.remove();
    [...input.files].forEach(add);
  };
  const input = h('input[type=file][multiple][hidden]', { onchange });
  const kind = (name, onclick) => h('button.drop-zone-icon-button', { onclick }, h('mat-icon[aria-hidden=true]', name));
  const dialog = document.body.appendChild(h('.overlay', h('[role=dialog]', kind('link'), page.Controls !== 'missing' && kind('upload', () => input.click()), kind('content_paste'), input)));
}
