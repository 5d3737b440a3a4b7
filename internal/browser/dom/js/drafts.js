// Finds what closing a page would lose.
import { queryAll } from './dom.js';

/** Whether any field holds text or files. */
export function hasDraft() {
  return queryAll('input, textarea, [contenteditable]:not([contenteditable=false]), [role=textbox]').some((field) => {
    if (field instanceof HTMLInputElement && /^(hidden|checkbox|radio|range|color)$/.test(field.type)) return false;
    if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
      // A framework may copy the value to the attribute, and a code editor keeps its text outside its textarea.
      return (field.value !== '' && !/^(submit|button|reset|image)$/.test(field.type)) || field.matches('textarea[aria-roledescription]');
    }
    return Boolean(field.textContent?.trim()) || Boolean('editContext' in field && field.editContext);
  });
}
