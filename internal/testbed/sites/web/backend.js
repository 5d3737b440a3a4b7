import { config } from './config.js';

/** Tells the server something that only the page can see. */
export const note = (Kind, fields) => navigator.sendBeacon('/_/note', JSON.stringify({ Kind, ID: -1, ...fields }));

export const post = (path, value) => fetch(path, { method: 'POST', body: JSON.stringify(value) });

let saving = Promise.resolve();
let newestDraft = '';

/** Saves drafts in order, passing over those that are already out of date. */
export function saveDraft(Text) {
  newestDraft = Text;
  saving = saving.then(() => Text === newestDraft && post('/_/note', { Kind: 'draft', Text })).catch(() => {});
}

export async function upload(file) {
  const response = await fetch(`/_/upload?name=${encodeURIComponent(file.name)}`, { method: 'POST', body: file });
  return response.ok ? response.json() : null;
}

export const loadHistory = async () => (await fetch(`/_/history?conversation=${config.Conversation}`)).json();
