import { note, upload } from './backend.js';
import { page } from './config.js';
import { h, patch } from './dom.js';
import { button } from './parts.js';

/** The files of the next prompt. A chip shows at once, before its upload ends. */
export class Attachments {
  #files = [];

  constructor(skin, onChange) {
    this.skin = skin;
    this.onChange = onChange;
    this.chips = h(skin.chips ?? '.chips');
    this.input = h(`input[type=file][multiple][hidden]${skin.fileInput ?? ''}`, {
      onchange: () => {
        for (const file of page.IgnoreFiles ? [] : this.input.files) this.add(file);
        this.input.value = '';
      },
    });
  }

  choose = () => {
    note('attach');
    this.input.click();
  };

  get uploading() {
    return this.#files.some(({ id }) => id === undefined);
  }

  async add(file) {
    const entry = { name: file.name };
    this.#set([...this.#files, entry]);
    entry.id = await upload(file);
    this.#set(this.#files);
  }

  /** Empties the list and returns the uploads' ids. */
  take() {
    const ids = this.#files.map(({ id }) => id).filter((id) => id !== null);
    this.#set([]);
    return ids;
  }

  #set(files) {
    this.#files = files;
    patch(this.chips, files.map((entry) =>
      h(this.skin.chip ?? '.chip', entry.name,
        this.skin.marksUploads && entry.id === undefined && { 'aria-busy': 'true' },
        button('', 'Remove file', 'dot', { onclick: () => this.#set(this.#files.filter((other) => other !== entry)) }))));
    this.onChange();
  }
}
