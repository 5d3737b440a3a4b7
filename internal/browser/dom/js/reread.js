// Reads the tree before an action and after it, for Go to compare.
import { farFromAction, watching } from './changes.js';
import { TreeReader } from './tree.js';

/** @typedef {import('./subtrees.js').Subtrees} Subtrees */

class ChangeReader extends TreeReader {
  /**
   * @param {number} budget
   * @param {Subtrees} subtrees
   */
  constructor(budget, subtrees) {
    super(budget, farFromAction);
    this.subtrees = subtrees;
  }

  /** @type {TreeReader['element']} */
  element(element, outer, into) {
    const kept = this.mute ? undefined : this.subtrees.get(element);
    if (!kept) return super.element(element, outer, into);
    this.endRun(into);
    for (const item of kept.items) into.push(item);
    for (const text of kept.hidden) this.hidden.push(text);
    this.left -= kept.spent;
  }

  /** @type {TreeReader['styled']} */
  styled(element, outer, visibility, into) {
    const { subtrees, left } = this;
    subtrees.visit(element, visibility);
    // Only a block can be kept, as no line of text runs into it.
    if (this.mute || visibility.hidden || /^(inline|contents|ruby)/.test(visibility.style.display)) return super.styled(element, outer, visibility, into);
    this.endRun(into);
    const [start, firstHidden] = [into.length, this.hidden.length];
    super.styled(element, outer, visibility, into);
    this.endRun(into);
    if (this.left > 0) subtrees.keep(element, { items: into.slice(start), hidden: this.hidden.slice(firstHidden), spent: left - this.left });
  }
}

/**
 * Leaves out what is far from the action, on a large page.
 * @param {number} budget
 */
export function readForChanges(budget) {
  const reader = watching?.isActing ? new ChangeReader(budget, watching.prepareReading()) : new TreeReader(budget, farFromAction);
  return { ...reader.result(reader.read(document.body ?? document.documentElement)), distant: watching?.distant };
}
