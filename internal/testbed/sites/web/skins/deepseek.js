// No control has a label, and Attach sits right beside Send.
import { h } from '../dom.js';
import { t } from '../labels.js';
import { counted, icon } from '../parts.js';

const iconButton = (shape, ...rest) => h('.ds-icon-button[role=button][tabindex=0]', icon(shape), rest);
const primary = (shape, { onclick, disabled }) =>
  h('.ds-button--primary[role=button][tabindex=0]', { onclick, 'aria-disabled': `${Boolean(disabled)}` }, icon(shape));
const item = (position, ...content) => h('div', { 'data-virtual-list-item-key': `${position}` }, content);

export const current = {
  editor: () => h('textarea[name=search]', { placeholder: `${t('Message')} DeepSeek` }),
  composer: ({ editor, control, controls, chips, input, attach }) =>
    h('.composer', chips, h('div', editor),
      h('.bar',
        controls ?? h('div', ['DeepThink', 'Search'].map((name) => h('.ds-toggle-button[role=button][style=margin-right:8px]', name))),
        h('.bar[style=margin-left:auto]', iconButton('plus', attach), input, control))),
  send: (attributes) => primary('arrow', attributes),
  stop: (attributes) => primary('square', attributes),

  user: ({ index, prompt }) =>
    item(2 * index + 1, h('.ds-message', h('.bubble', prompt)), h('div', h('.ds-flex', iconButton(), iconButton()))),
  answer: (view) =>
    item(2 * view.index + 2,
      h('.ds-message',
        h('.dim', view.thinking && [h('span', t('Thought for 3 seconds')), h('.ds-think-content', h('.ds-markdown', h('p', view.thinking)))]),
        view.blocks.map((block) => block.length > 0 && h('.ds-markdown.ds-assistant-message-main-content', block))),
      view.error,
      view.actions && h('.ds-flex', iconButton(), iconButton('dot', counted('retry')), iconButton(), iconButton())),
  code: (language, text) =>
    h('.md-code-block',
      h('.md-code-block-banner.bar', h('span', language), h('button', h('span', t('Copy'))), h('button', h('span', 'Download'))),
      h('pre', text)),
};
