import { Attachments } from './attachments.js';
import { note, saveDraft } from './backend.js';
import { page, soon } from './config.js';
import { Controls } from './controls.js';
import { h, patch } from './dom.js';
import { Editor } from './editor.js';
import { button } from './parts.js';
import { Picker } from './picker.js';
import { busySources } from './sources.js';

/** The editor and its controls. Send and Stop take turns in one place. */
export class Composer {
  #control = h('.control');
  #state = {};

  constructor(skin, { onSend, onStop }) {
    Object.assign(this, { skin, onSend, onStop });
    this.picker = new Picker(skin);
    this.files = new Attachments(skin, () => this.#draw());
    this.editor = new Editor(skin.editor(), {
      needsBeforeInput: skin.needsBeforeInput,
      onChange: () => this.#changed(),
      onEnter: () => soon(() => this.#send()),
      onLongPaste: (text) => this.files.add(new File([text], 'Pasted text.txt')),
    });
    this.controls = Controls.fit && new Controls({ editor: this.editor.element, send: this.#control, attach: this.files.choose, decoy: () => note('decoy') });
    this.element = skin.composer({
      controls: this.controls?.element,
      editor: this.editor.element,
      control: this.#control,
      picker: this.picker.element,
      chips: this.files.chips,
      input: this.files.input,
      attach: { onclick: this.files.choose },
    });
    this.element.addEventListener('submit', (event) => event.preventDefault());
    const draft = page.Draft || (skin.keepsDrafts && localStorage.getItem('draft'));
    if (draft) this.editor.text = draft;
  }

  /** Takes whether an answer is under way, whether Stop shows, and whether a limit bars sending. */
  update(state) {
    this.#state = state;
    this.#draw();
  }

  #changed() {
    saveDraft(this.editor.text);
    if (this.skin.keepsDrafts) localStorage.setItem('draft', this.editor.text.slice(0, 100_000));
    this.#draw();
  }

  get #ready() {
    return this.editor.text.trim() && !this.files.uploading && !this.#state.answering && !this.#state.barred;
  }

  #send() {
    note('send');
    if (!this.#ready || page.IgnoreSend) return;
    const ask = { Text: this.editor.text, Model: this.skin.picker && this.picker.model, Files: this.files.take() };
    Object.assign(ask, { Keys: this.editor.keys, Pressed: new Date(), Settings: busySources() ? 'too early' : '' }, this.controls?.asked);
    this.editor.text = '';
    if (!page.SwallowSend) this.onSend(ask);
  }

  #draw() {
    const { skin } = this;
    if (skin.locksEditor) this.editor.element.toggleAttribute('disabled', Boolean(this.#state.stop));
    const onclick = (event) => {
      event.preventDefault();
      if (this.#state.stop && skin.stop) this.onStop();
      else soon(() => this.#send());
    };
    const send = { onclick, disabled: !this.#ready };
    if (this.#state.stop && skin.stop) patch(this.#control, skin.stop({ onclick }));
    else if (skin.idle && !this.editor.text.trim()) patch(this.#control, skin.idle());
    else patch(this.#control, page.RenamedSend ? button('.x7f2a', 'Send now', 'arrow', send) : skin.send(send));
  }
}
