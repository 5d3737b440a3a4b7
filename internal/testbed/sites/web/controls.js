// Each site's controls for effort, modes and temporary chats, in place of the plain picker.
import { config, page } from './config.js';
import { h, patch } from './dom.js';
import { closeMenus, lock, openMenu, opener, row } from './menus.js';
import { button } from './parts.js';

const has = page.Controls !== 'missing';
const checked = (on) => ({ 'aria-checked': `${on}` });
const LEVELS = ['Instant', 'Medium', 'High', 'Extra High', 'Pro'];
const TOOLS = { search: ['Web search', '[data-system-hint-type=search]'], research: ['Deep research', '[app-mention-name=deep-research]'], image: ['Create image', '[data-system-hint-type=picture_v2]'] };

const sites = {
  chatgpt: {
    start: { effort: page.Controls === 'free' ? 'off' : 'Medium', temporary: has && location.search.includes('temporary-chat=true'), project: has && location.pathname.startsWith('/g/') },
    draw(c) {
      c.editor.setAttribute('aria-label', c.state.project ? 'New chat in Tides' : 'Ask ChatGPT');
      const think = { 'aria-pressed': `${c.state.effort === 'on'}`, onclick: () => c.set({ effort: c.state.effort === 'on' ? 'off' : 'on' }) };
      return [
        button('[data-composer-navigation-target=add-context]', 'Add files and more', 'plus', opener(() => this.tools(c))),
        page.Controls === 'free' ? h('button.__composer-pill[type=button]', think, 'Think')
          : has && h('button[type=button][data-composer-navigation-target=reasoning][aria-haspopup=menu]', { 'data-selected-reasoning-effort': c.state.effort.toLowerCase() },
            opener(() => this.picker(c, openMenu('[role=menu]'), page.Controls === 'limit')), c.state.effort, h('span.sr-only[aria-hidden=true]', 'Extra High')),
        c.state.temporary && h('button.corner[type=button][aria-label=Turn off temporary chat]', 'x'),
        // A suggestion has a tool's words.
        h('button[type=button][data-list-navigation-item]', { onclick: () => c.decoy() }, 'Deep research'),
      ];
    },
    tools(c) {
      const menu = openMenu('', h('button[data-list-navigation-item]', 'Add photos'));
      setTimeout(() => menu.append(...Object.entries(TOOLS).map(([mode, [title]]) =>
        row('button[data-list-navigation-item]', () => c.set({ mode }), h('div', title), h('small', 'Get more from a prompt'))).filter(Boolean)), 150);
    },
    chip: (mode) => h(`span[contenteditable=false]${TOOLS[mode][1]}`, TOOLS[mode][0]),
    picker(c, menu, advanced) {
      const redraw = (next) => this.picker(c, menu, next);
      const at = LEVELS.indexOf(c.state.effort);
      const onkeydown = ({ key }) => {
        const to = LEVELS[at + ({ ArrowRight: 1, ArrowLeft: -1 }[key] ?? 0)];
        if (!to || to === c.state.effort || (page.Controls === 'locked' && LEVELS.indexOf(to) > 1)) return;
        c.set({ effort: to });
        redraw(false);
      };
      const layer = (shown, ...rows) => h('div', !shown && { inert: true, 'aria-hidden': 'true', style: 'position:absolute;opacity:0' }, rows);
      menu.replaceChildren(h('div', { 'data-model-picker-view': advanced ? 'advanced' : 'simple' },
        layer(!advanced, h('[role=menuitem][data-model-picker-view-toggle][aria-label=Select model]', { onclick: () => redraw(true) }, c.state.model),
          h('span#level.sr-only[role=status]', `5.6 Sol ${c.state.effort}, ${at + 1} of 5.`),
          h('[role=menuitem][tabindex=-1][data-reasoning-slider][aria-label=Power][aria-describedby=level]', { onkeydown },
            h('[data-model-picker-power-slider]', h('span[role=slider][aria-hidden=true][aria-valuemin=0][aria-valuemax=4]', { 'aria-valuenow': `${at}` }, '●'),
              page.Controls === 'locked' && h('span[data-locked=true]', lock, '○')))),
        layer(advanced, page.Models.map((model) => h('[role=menuitemradio]', checked(model === c.state.model), { onclick: () => { c.set({ model }); redraw(false); } }, h('div', model), h('small', 'Leaving soon'))),
          page.Controls === 'limit' && h('[role=menuitemradio]', lock, 'High'))));
    },
  },
  claude: {
    start: { effort: 'Medium' },
    draw: (c) => h('button[type=button][data-testid=model-selector-dropdown][aria-haspopup=menu]', `${c.state.model} ${c.state.effort}`, opener(() => openMenu('[role=menu]',
      page.Models.map((model) => h('[role=menuitemradio]', checked(model === c.state.model), { onclick: () => { closeMenus(); c.set({ model }); } }, model)),
      has && h('[role=menuitem][aria-haspopup=menu][data-testid=effort-menu-trigger]', 'Effort', {
        onclick: () => openMenu('[role=menu]', ['Low', 'Medium', 'High', 'Extra', 'Max'].map((effort) =>
          row(`[role=menuitemradio][data-testid=effort-option-${effort.toLowerCase()}]`, () => c.set({ effort }), checked(effort === c.state.effort), effort))),
      })))),
  },
  gemini: {
    start: { effort: 'Standard' },
    draw(c) {
      const tool = (mode, title) => has && h('toolbox-drawer-item', row('button[role=menuitemcheckbox]', () => c.set({ mode }), title));
      return [
        button('[aria-haspopup=menu]', 'Upload & tools', 'plus', opener(() => openMenu('[role=menu]',
          h('button[role=menuitem][data-test-id=local-images-files-uploader-button]', { onclick: () => { closeMenus(); c.attach(); } }, 'Upload files'),
          tool('image', 'Create image'), h('button[role=menuitem]', { onclick: () => openMenu('[role=menu]', tool('research', 'Deep Research')) }, 'More tools')))),
        // The label names the model alone.
        h('button[type=button][data-test-id=bard-mode-menu-button]', c.state.model, opener(() => openMenu('[role=menu]',
          page.Models.map((model, i) => h(`gem-menu-item[role=menuitem][data-test-id=bard-mode-option-${i}]`, checked(model === c.state.model), { onclick: () => { closeMenus(); c.set({ model }); } }, model)),
          has && h('gem-menu-item[role=menuitem]', h('div', 'Thinking level'), h('small', c.state.effort), {
            onclick: () => openMenu('[role=menu]', ['Standard', 'Extended'].map((effort) => row('gem-menu-item[role=menuitem]', () => c.set({ effort }), checked(effort === c.state.effort), effort))),
          })))),
        has && h('temp-chat-button', button('', 'Temporary chat', 'dot', page.Controls === 'locked' ? lock : { onclick: () => c.set({ temporary: !c.state.temporary }) })),
        c.state.temporary && h('.temporary-chat-card', 'This chat is not saved'),
        c.state.mode && button('', `Deselect ${c.state.mode === 'image' ? 'Images' : 'Deep Research'}`, 'dot', { onclick: () => c.set({ mode: '' }) }),
      ];
    },
  },
  deepseek: {
    start: { effort: 'off' },
    draw: (c) => [['DeepThink', c.state.effort === 'on', (on) => ({ effort: on ? 'on' : 'off' })], ['Search', c.state.mode, (on) => ({ mode: on ? 'search' : '' })]]
      .map(([name, on, change]) => h(`.ds-toggle-button${on ? '.ds-toggle-button--selected' : ''}[role=button]`, { onclick: () => c.set(change(!on)) }, name)),
  },
  perplexity: {
    start: { mode: 'search' },
    draw: (c) => h('[data-testid=ask-input-mode-toggle-width-wrapper]', h('button[type=button][aria-haspopup=menu]', c.state.mode === 'search' ? 'Search' : 'Deep research',
      opener(() => openMenu('[role=menu]', [['search', 'Search'], ['research', 'Deep research']].map(([mode, title]) => row('[role=menuitemradio]', () => c.set({ mode }), title)))))),
  },
};

export class Controls {
  element = h('.bar');
  #site = sites[config.Skin];
  #resets = page.Controls === 'once' ? 1 : page.Controls === 'resets' ? Infinity : 0;

  constructor({ editor, send, attach, decoy }) {
    Object.assign(this, { editor, attach, decoy, state: { model: page.Models[0], ...this.#site.start } });
    const reset = () => this.#show({ effort: this.#site.start.effort, mode: this.#site.start.mode, temporary: false, project: false });
    editor.addEventListener('input', () => this.#hasText && this.#resets-- > 0 && setTimeout(reset));
    if (page.Controls === 'late') send.addEventListener('pointerover', reset);
    this.#show({});
  }

  static fit = page.Controls && config.Skin in sites;

  get #hasText() {
    return this.editor.textContent.replace(this.#chip?.textContent, '').trim() || this.editor.value;
  }

  get #chip() {
    return this.editor.querySelector('[contenteditable=false]');
  }

  set(change) {
    this.#show(page.Controls === 'resets' && this.#hasText ? {} : change);
  }

  #show(change) {
    Object.assign(this.state, change);
    patch(this.element, this.#site.draw(this));
    if (!this.#site.chip || !('mode' in change)) return;
    this.#chip?.nextSibling?.replaceWith(this.#chip.nextSibling.textContent.replace(/^ /, ''));
    this.#chip?.remove();
    if (change.mode) this.editor.firstChild.prepend(this.#site.chip(change.mode), ' ');
  }

  /** What the site would act on. A chip that has left the editor has taken its tool along. */
  get asked() {
    const { model, effort, temporary, project } = this.state;
    const Mode = (this.#site.chip && !this.#chip ? '' : this.state.mode) ?? '';
    return { Model: model, Mode, Settings: [effort, Mode, temporary && 'temporary', project && 'project'].filter(Boolean).join(' ') };
  }
}

export const chipOf = (mode) => config.Skin === 'chatgpt' && mode && [sites.chatgpt.chip(mode), ' '];
