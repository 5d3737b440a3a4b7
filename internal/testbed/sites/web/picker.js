import { page } from './config.js';
import { h, patch } from './dom.js';

/** The model picker. Like a Radix menu it opens on a pointer event, and element.click() does nothing. */
export class Picker {
  model = page.Models[0];
  element = h('.picker');
  #menu = h('.menu[role=menu]');

  constructor(skin) {
    this.skin = skin;
    this.#draw();
    addEventListener('keydown', ({ key }) => key === 'Escape' && this.#close());
    addEventListener('pointerdown', ({ target }) => {
      if (!this.#menu.contains(target) && !this.element.contains(target)) this.#close();
    });
  }

  #draw() {
    if (!this.skin.picker) return;
    const open = this.#menu.isConnected;
    patch(this.element, this.skin.picker([
      { type: 'button', 'aria-haspopup': 'menu', 'aria-expanded': `${open}` },
      { onpointerdown: () => (open ? this.#close() : this.#open()) },
      this.model,
    ]));
  }

  #open() {
    patch(this.#menu, page.Models.map((model, i) => {
      const onclick = () => {
        if (!page.StuckPicker) this.model = model;
        this.#close();
      };
      return h(this.skin.option?.(i) ?? '[role=menuitemradio]',
        { onclick, tabindex: '-1', 'aria-checked': `${model === this.model}` },
        h('div', model), h('small', i ? 'For harder problems' : 'For everyday tasks'));
    }));
    document.body.append(this.#menu);
    this.#draw();
  }

  #close() {
    this.#menu.remove();
    this.#draw();
  }
}
