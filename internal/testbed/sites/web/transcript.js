import { page } from './config.js';
import { chipOf } from './controls.js';
import { h, patch } from './dom.js';
import { markdown } from './markdown.js';
import { failure } from './parts.js';
import { productOf, researchPanel, researchTurn } from './products.js';

/** Draws exchanges in a skin's markup, and the newest artifact in a panel beside them. */
export class Transcript {
  element = h('.transcript');
  panel = h('.side');
  #rows = new Map();
  #opened = null;

  constructor(skin) {
    this.skin = skin;
  }

  draw(exchanges) {
    let before = null;
    exchanges.forEach((exchange, index) => {
      const last = index === exchanges.length - 1;
      const row = this.#rows.get(exchange) ?? h('.row');
      this.#rows.set(exchange, row);
      if (page.VirtualList && !last) return row.remove();
      patch(row, this.#exchange(exchange, index, last));
      if (!row.isConnected) this.element.insertBefore(row, before ? before.nextSibling : this.element.firstChild);
      before = row;
    });
    this.#drawPanel(this.#opened ?? exchanges.findLast((e) => hasArtifact(e) && !e.script.Artifact.Closed));
    this.element.scrollTop = this.element.scrollHeight;
  }

  #exchange(exchange, index, last) {
    const { script, busy, error } = exchange;
    const finished = !busy && !error && !exchange.obstacle && !script.NoFinishedMark;
    const view = {
      key: exchange.key,
      index,
      last,
      prompt: exchange.prompt,
      chip: chipOf(script.Mode),
      product: productOf(exchange),
      thinking: exchange.thinking,
      start: exchange.text.slice(0, Math.min(exchange.typed, 30)),
      busy,
      waiting: exchange.showsStop,
      finished,
      unmarked: !busy && script.NoFinishedMark,
      actions: finished || (busy && script.EarlyActionBar),
      blocks: this.#blocks(exchange),
      card: hasArtifact(exchange) && this.skin.card?.(script.Artifact.Title, { onclick: () => this.#open(exchange) }),
      error: error && !this.skin.snackbar && failure(error),
    };
    const started = exchange.preamble || exchange.text || error;
    const absent = !started && (script.LateTurn || exchange.obstacle);
    const turns = [!(page.HideUserTurn && exchange.fresh) && this.skin.user(view), !absent && this.skin.answer(view)];
    return [this.skin.exchange?.(view, turns) ?? turns, researchTurn(exchange)];
  }

  /** The answer's blocks of text, each a list of elements. */
  #blocks({ script, preamble, text, typed, status, busy }) {
    const body = markdown(text.slice(0, typed) || (busy && !preamble ? status : ''), this.skin);
    if (!busy && body.length) {
      const cited = body.findLast((node) => node.matches('p, .paragraph')) ?? body.at(-1);
      cited.append(...(script.Citations ?? []).flatMap((link, i) => this.skin.citation?.(link, i + 1) ?? []));
      if (script.HiddenText) body.push(h('p.concealed', script.HiddenText));
    }
    return preamble ? [markdown(preamble, this.skin), body] : [body];
  }

  #open(exchange) {
    this.#opened = exchange;
    this.#drawPanel(exchange);
  }

  #drawPanel(exchange) {
    const artifact = exchange?.script.Artifact;
    patch(this.panel, researchPanel(), artifact && this.skin.panel?.(artifact.Title, markdown(artifact.Text, this.skin)));
  }
}

const hasArtifact = ({ script, busy }) => !busy && Boolean(script.Artifact.Title);
