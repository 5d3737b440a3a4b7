// Reads the tree before an action and after it, for Go to compare.
import { farFromAction, watching } from './changes.js';
import { Subtrees } from './subtrees.js';
import { TreeReader } from './tree.js';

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
    this.left -= kept.spent;
  }

  /** @type {TreeReader['styled']} */
  styled(element, outer, visibility, into) {
    const { subtrees, left } = this;
    if (subtrees.recording) subtrees.visit(element, visibility.placed);
    // Only a block can be kept, as no line of text runs into it.
    if (this.mute || visibility.hidden || /^(inline|contents|ruby)/.test(visibility.style.display)) return super.styled(element, outer, visibility, into);
    this.endRun(into);
    const start = into.length;
    super.styled(element, outer, visibility, into);
    this.endRun(into);
    if (subtrees.recording && this.left > 0) subtrees.kept.set(element, { items: into.slice(start), spent: left - this.left });
  }
}

/**
 * Leaves out what is far from the action, on a large page.
 * @param {number} budget
 */
export function readForChanges(budget) {
  const subtrees = watching?.subtrees ?? new Subtrees();
  if (watching && !subtrees.recording) {
    watching.checkFields();
    // An effect that came with no mutation is a style sheet's, which may have changed anything.
    if (watching.count) subtrees.validate();
    else subtrees.clear();
  }
  const reader = new ChangeReader(budget, subtrees);
  const items = reader.read(document.body ?? document.documentElement);
  subtrees.recording = false;
  return { ...reader.result(items), distant: watching?.distant };
}
