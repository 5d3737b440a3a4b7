// An editor keeps its own model of the text: what it was never told of is not sent.
import { page } from './config.js';
import { h } from './dom.js';

const FAULTS = {
  drops: (text) => text.slice(0, Math.floor(text.length * 0.75)),
  alters: (text) => text.slice(0, text.length >> 1) + text.slice(text.length >> 1).replace(/\S/, '§'),
  linefeed: (text) => text.replace('\n', '\n\n'),
};

export class Editor {
  /** How many key presses and insertions it has had. */
  keys = 0;
  #model = '';
  #dirty = false;
  #announced = false;

  /** With needsBeforeInput it undoes an insertion that came unannounced, as Lexical does to execCommand. */
  constructor(element, { needsBeforeInput, onChange, onEnter, onLongPaste }) {
    this.element = element;
    this.rich = !(element instanceof HTMLTextAreaElement);
    this.onChange = onChange;
    this.#draw();
    for (const type of ['keydown', 'beforeinput']) element.addEventListener(type, () => this.keys++);
    element.addEventListener('beforeinput', () => (this.#announced = true));
    element.addEventListener('input', (event) => {
      if (page.Editor === 'user' && !event.isTrusted) this.#draw();
      else if (needsBeforeInput && !this.#announced && event.inputType?.startsWith('insert')) setTimeout(() => this.#draw());
      else if (event.isTrusted || !this.rich) this.#touch();
    });
    element.addEventListener('keydown', (event) => {
      if (event.key !== 'Enter' || event.shiftKey) return;
      event.preventDefault();
      onEnter();
    });
    element.addEventListener('paste', (event) => {
      const text = event.clipboardData.getData('text/plain');
      const long = page.PasteLimit && text.length >= page.PasteLimit;
      if (long || this.rich) event.preventDefault();
      if (long) onLongPaste(text);
      else if (this.rich) this.#paste(text);
    });
  }

  get text() {
    this.#sync();
    return this.#model;
  }

  set text(text) {
    this.#model = text;
    this.#dirty = false;
    this.#draw();
    this.onChange();
  }

  // One insertion can fire an event for each line, so the document is read once they are over.
  #touch() {
    if (!this.#dirty) setTimeout(() => this.#sync());
    this.#dirty = true;
  }

  #sync() {
    if (!this.#dirty) return;
    this.#dirty = this.#announced = false;
    const entered = this.rich ? lines(this.element).join('\n') : this.element.value;
    this.#model = FAULTS[page.Editor]?.(entered) ?? entered;
    if (this.#model !== entered) this.#draw();
    if (this.element.matches('.ql-editor')) this.element.classList.toggle('ql-blank', !this.#model);
    this.onChange();
  }

  #paste(text) {
    const squeeze = (words) => words.replace(/\s/g, '');
    const selection = getSelection();
    const range = selection.rangeCount && selection.getRangeAt(0);
    if (squeeze(range ? range.toString() : '') === squeeze(this.element.textContent)) {
      this.element.replaceChildren(h('p', text, h('br')));
    } else if (range && range.startContainer !== this.element && this.element.contains(range.startContainer)) {
      range.deleteContents();
      range.insertNode(new Text(text));
    } else {
      this.element.replaceChildren(h('p', this.text + text, h('br')));
    }
    this.#dirty = true;
    this.#sync();
    this.#draw();
  }

  #draw() {
    const { element } = this;
    if (!this.rich) {
      element.value = this.#model;
      return;
    }
    element.replaceChildren(...this.#model.split('\n').map((line) => h('p', line || h('br'))));
    if (element.matches('.ql-editor')) element.classList.toggle('ql-blank', !this.#model);
    if (document.activeElement === element) {
      getSelection().collapse(element.lastChild, element.lastChild.textContent ? 1 : 0);
    }
  }
}

/** The lines of an editable block. A last br only props a line open. */
function lines(block) {
  const found = [];
  let line = null;
  for (const node of block.childNodes) {
    if (node.nodeName === 'BR') {
      found.push(line ?? '');
      line = null;
    } else if (['P', 'DIV'].includes(node.nodeName)) {
      if (line !== null) found.push(line);
      found.push(lines(node).join('\n'));
      line = null;
    } else if (node.textContent && node.contentEditable !== 'false') {
      line = (line ?? '') + (node.previousSibling?.contentEditable === 'false' ? node.textContent.replace(/^\s/, '') : node.textContent);
    }
  }
  return line === null ? found : [...found, line];
}
