import { note } from './backend.js';
import { ms, page } from './config.js';
import { t } from './labels.js';
import { Refused, stream } from './wires.js';

const TYPING_STEP_MS = 30;
const sleep = (delay) => new Promise((resolve) => setTimeout(resolve, delay));

/** A prompt and its answer so far. */
export class Exchange {
  key = Math.random().toString(16).slice(2, 10);
  id = -1;
  script = page;
  thinking = '';
  status = '';
  preamble = '';
  text = '';
  error = '';
  /** What stands in place of the answer: 'captcha', 'signin' or 'limit'. */
  obstacle = '';
  /** How much of the text is drawn. */
  typed = 0;
  streaming = true;
  silent = true;
  #seen = 0;

  constructor(prompt) {
    this.prompt = prompt;
  }

  static restore({ ID, Prompt, Script, Events }) {
    const exchange = Object.assign(new Exchange(Prompt), { id: ID, script: Script });
    Script.NoFinishedMark &&= page.NoFinishedMark;
    for (const event of Events ?? []) exchange.#take(event);
    exchange.typed = exchange.text.length;
    return exchange;
  }

  get busy() {
    return this.streaming || this.typed < this.text.length;
  }

  get showsStop() {
    return this.streaming && !this.script.NoStop && !(this.silent && this.script.NoStopInGaps);
  }

  /** Sends ask, or without one takes up the answer where it stands, and calls draw at each change. */
  async run(draw, ask) {
    const onEvent = (event) => {
      this.#take(event);
      draw();
      if (this.script.CutAt && event.Type === 'text') note('read', { ID: this.id, Read: [...this.text].length });
    };
    try {
      await stream(ask ?? this.#rest(), onEvent);
      while (this.streaming) {
        await sleep(ms(this.script.Work.For));
        await stream(this.#rest(), onEvent);
      }
    } catch (error) {
      onEvent(error instanceof Refused ? { Type: 'error', Text: t('Something went wrong') } : { Type: 'cut' });
    }
    await this.#typeOn(draw);
    note('settled', { ID: this.id, Millis: this.changedAt });
  }

  #rest() {
    return { Resume: this.id, From: this.#seen };
  }

  async #typeOn(draw) {
    const from = this.typed;
    const started = performance.now();
    while (this.busy) {
      await sleep(TYPING_STEP_MS);
      const share = Math.min(1, (performance.now() - started) / ms(this.script.TypeOn));
      this.typed = from + Math.floor((this.text.length - from) * share);
      draw();
    }
  }

  #take({ Type, Text, ...opening }) {
    if (Type === 'start') {
      Object.assign(this, { id: opening.ID, conversation: opening.Conversation, script: opening.Script });
      return;
    }
    this.#seen++;
    this.silent = Type !== 'text';
    switch (Type) {
      case 'thinking':
      case 'status':
      case 'preamble':
        this[Type] = Text;
        break;
      case 'text':
        this.text += Text;
        this.typed = this.script.TypeOn ? this.text.length >> 1 : this.text.length;
        break;
      case 'captcha':
      case 'cleared':
        this.obstacle = Type === 'captcha' ? Type : '';
        break;
      case 'signin':
      case 'limit':
        this.obstacle = Type;
        this.streaming = false;
        break;
      case 'error':
      case 'done':
      case 'cut':
        this.error = this.script.HideError ? '' : Text ?? '';
        this.streaming = false;
    }
  }
}
