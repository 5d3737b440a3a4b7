// Follows one exchange from just before it is sent, and reports what the page shows of it.
import { anyOf, contains, parentOf, pathToRoot, precedes, queryAll, shadowRoots } from '../../../internal/browser/dom/js/dom.js';
import { forgetEdits } from '../../../internal/browser/dom/js/drafts.js';
import { FORMULA } from '../../../internal/browser/dom/js/maths.js';
import { hasLayoutBox, isRendered, isVisible } from '../../../internal/browser/dom/js/visibility.js';
import { answerAfter, answerOf, looseAnswer } from './answer.js';
import { BUTTON, locateComposer } from './composer.js';
import { OPEN_DIALOG } from './dialogs.js';
import { fencesOf } from './fences.js';
import { buildFullAnswer } from './full-answer.js';
import { digestOf, leavesOf, leavesOfAnswer, textOf } from './leaves.js';
import { errorsShown, finishedMarker, hasActionBar } from './outcome.js';
import { Echo, echoesOf, isTitle, lastUserTurn, rowKeyOf, speakerOf } from './prompt-turn.js';
import { approvalAsked, choicesOffered, offerToContinue } from './questions.js';
import { fingerprintControls, idleFeatures, isPlaceholderText, signsOfWork } from './signs.js';
import { normalize } from './words.js';

/** @typedef {import('./site.js').Site} Site */
/** @typedef {import('./answer.js').Found} Found */
/** @typedef {import('./full-answer.js').FullAnswer} FullAnswer */

/**
 * What the page showed before the send. Go keeps it, in case the document is replaced.
 * @typedef {object} Baseline
 * @property {string[]} echoKeys one for each place that already showed this prompt
 * @property {string} echoAnswer the digest of the answer to the last of them
 * @property {string[] | null} work the keys of what looked like work on the idle page; null if that page was not observed
 * @property {string[]} errors
 * @property {string | null} controls
 * @property {number} [copies] replaces echoKeys once the process that recorded them has exited
 */

class Watch {
  /**
   * @param {Site} site
   * @param {string} prompt empty to follow the last exchange, whatever it asked
   * @param {Baseline} baseline
   */
  constructor(site, prompt, baseline) {
    this.site = site;
    this.echo = prompt ? new Echo(prompt) : null;
    this.baseline = baseline;
    /** @type {WeakMap<Text, string>} */
    this.oldText = new WeakMap();
    /** @type {WeakSet<Element>} the pictures, frames, controls and dialogs that the idle page showed */
    this.oldElements = new WeakSet();
    /** @type {Set<string>} the same text, for a page that renders it again */
    this.oldWords = new Set();
    /** @type {Node[]} */
    this.oldEchoes = [];
    this.oldErrors = baseline.errors;
    /** @type {Element[]} the elements of oldErrors, whose text may be a countdown */
    this.oldNotices = [];
    /** @type {{node: Node, text: string | null, key: string, userTurns: number} | null} */
    this.prompt = null;
    /** @type {FullAnswer | null} */
    this.answer = null;
    /** @type {Element | null} */
    this.composer = null;
    /** @type {import('./signs.js').Idle | null} */
    this.idle = baseline.work && { work: new Set(baseline.work), other: null, controls: baseline.controls };
    /** @type {Set<import('./signs.js').Sign>} */
    this.glimpsed = new Set();
    // A quick answer may start and end between two polls, so the first mutations are checked as they happen.
    this.glimpseTime = this.idle ? 250 : 0;
    /** @type {Element[]} */
    this.errors = [];
    this.replaced = false;
    this.changed = true;
    this.changedAt = 0;
    this.observer = new MutationObserver(() => this.noteChange());
    /** @type {{at: number, observation: ReturnType<Watch['read']>} | null} */
    this.last = null;
  }

  /** @param {Text | Element} node */
  isOld = (node) => (node instanceof Text ? this.oldText.get(node) === node.data : this.oldElements.has(node));

  observeChanges() {
    for (const root of [document, ...shadowRoots()]) this.observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  }

  noteChange() {
    this.changed = true;
    if (this.glimpseTime <= 0) return;
    const started = performance.now();
    const { signs } = signsOfWork(this.site, this.idle && { ...this.idle, other: null, controls: null }, this.findComposer(), null, () => false);
    for (const sign of signs.filter((one) => one !== 'hint')) this.glimpsed.add(sign);
    this.glimpseTime = this.glimpsed.size ? 0 : this.glimpseTime - (performance.now() - started);
  }

  /** A disabled composer may not be recognised, so the one that was typed into is kept while it is visible. */
  findComposer() {
    if (!this.composer?.isConnected || !isVisible(this.composer)) this.composer = locateComposer(this.site).element;
    return this.composer;
  }

  /** The place where the page shows this prompt, and not an earlier one with the same words. */
  findPrompt() {
    if (!this.echo) return lastUserTurn(this.site, this.composer);
    const known = this.prompt;
    const userTurns = queryAll(anyOf(this.site.user_turn)).length;
    // A virtual list gives a row's nodes to another row.
    const stillValid = known?.node.isConnected && known.node.textContent === known.text && rowKeyOf(known.node) === known.key && isRendered(pathToRoot(known.node)[0]);
    if (stillValid && known.userTurns === userTurns) return known.node;
    const node = this.newEcho(echoesOf(this.echo, this.site, this.composer)) ?? (stillValid ? known.node : null);
    this.prompt = node && !isTitle(node) ? { node, text: node.textContent, key: rowKeyOf(node), userTurns } : null;
    return node;
  }

  /** @param {Node[]} echoes */
  newEcho(echoes) {
    const { echoKeys, echoAnswer, copies } = this.baseline;
    if (copies !== undefined) return echoes.length > copies ? echoes[echoes.length - 1] : null;
    // History that comes late may hold the same prompt; but a later copy may also be the answer quoting it.
    const newest = echoes.slice(echoKeys.length).findLast((echo) => this.isUsers(echo)) ?? echoes[echoKeys.length] ?? null;
    if (!echoKeys.length) return newest;
    const lastOld = this.oldEchoes.at(-1);
    if (lastOld?.isConnected && rowKeyOf(lastOld) === echoKeys.at(-1)) return echoes.find((echo) => precedes(lastOld, echo)) ?? null;
    if (newest) return newest;
    const last = echoes.at(-1);
    if (!last || (rowKeyOf(last) && echoKeys.includes(rowKeyOf(last)))) return null;
    // The list was rendered again with no more copies than before. The last is ours if its answer has changed.
    this.replaced ||= this.digestAfter(last) !== echoAnswer;
    return this.replaced ? last : null;
  }

  /** @param {Node} echo */
  isUsers(echo) {
    const around = pathToRoot(echo);
    return around[0].closest(anyOf(this.site.user_turn)) !== null || around.slice(0, 8).map(speakerOf).find(Boolean) === 'user';
  }

  /** @param {Node} prompt */
  digestAfter(prompt) {
    return digestOf(textOf(leavesOfAnswer(answerAfter({ site: this.site, prompt, composer: this.composer, isOld: () => false }))));
  }

  /**
   * @param {import('./structure.js').Scene} scene
   * @param {boolean} unanchored take whatever is new, on a page that does not show the prompt
   */
  findAnswer(scene, unanchored) {
    const { prompt, composer } = scene;
    if (prompt || !this.echo) {
      const after = answerAfter(scene);
      /** @param {Found | null} found */
      const isNew = (found) => leavesOfAnswer(found).some((leaf) => !this.oldWords.has(leaf.data));
      if (!this.echo || after?.turnSelector || isNew(after)) return after;
      const topmost = this.baseline.echoKeys.length ? echoesOf(this.echo, this.site, composer)[0] : prompt;
      const above = looseAnswer({ ...scene, prompt: topmost ?? prompt });
      return above && (isNew(above) || !after?.bodies.length) ? above : after;
    }
    // A long answer can push its own prompt out of a virtual list.
    const rows = this.answer?.turns.filter((row) => row.isConnected) ?? [];
    if (this.answer && rows.length && this.anchoredOnce && !this.answer.loose) return answerOf(scene, rows, this.answer.turnSelector);
    if (!unanchored) return null;
    const last = answerAfter(scene);
    if (leavesOfAnswer(last).some((leaf) => !this.isOld(leaf))) return last;
    const echoes = echoesOf(this.echo, this.site, composer);
    return looseAnswer({ ...scene, isOld: (leaf) => this.isOld(leaf) || echoes.some((echo) => contains(echo, leaf)) });
  }

  /**
   * @param {FullAnswer | null} answer
   * @param {Node | null} prompt
   */
  newErrors(answer, prompt) {
    const shown = errorsShown(this.site, answer, prompt);
    // An old error that disappears and comes back is about this prompt.
    this.oldErrors = this.oldErrors.filter((old) => shown.some(({ text }) => text === old));
    this.oldNotices = this.oldNotices.filter((old) => shown.some(({ element }) => element === old));
    return shown.filter(({ element, text }) => {
      const inAnswer = answer?.turns.some((turn) => contains(turn, element)) || answer?.failures.includes(element);
      return inAnswer || (this.echo && !this.oldNotices.includes(element) && !this.oldErrors.includes(text));
    });
  }

  anchoredOnce = false;

  /** @param {boolean} unanchored */
  observe(unanchored) {
    const before = this.last?.observation;
    const now = performance.now();
    if (this.changed) this.changedAt = now;
    // Styles can change a page with no mutation, but seldom one that has long been still.
    const maxAge = Math.max(250, Math.min(1000, (now - this.changedAt) / 4));
    if (!this.last || this.changed || now - this.last.at >= maxAge) this.last = { observation: this.read(unanchored), at: performance.now() };
    const { observation } = this.last;
    // Code is slow to read, and matters only once the text is stable.
    if (this.answer && observation.digest === before?.digest) observation.fences = before.fences ?? fencesOf(this.site, this.answer);
    const glimpsed = [...this.glimpsed].filter((sign) => !observation.signs.includes(sign));
    this.glimpsed.clear();
    return { ...observation, ...observation.fences, fences: undefined, glimpsed };
  }

  /** @param {boolean} unanchored */
  read(unanchored) {
    this.changed = false;
    this.observeChanges();
    const { site } = this;
    const composer = this.findComposer();
    const prompt = this.findPrompt();
    const scene = { site, prompt, composer, isOld: this.isOld };
    const pushedOut = !prompt && this.anchoredOnce && !this.answer?.loose && Boolean(this.answer?.turns.some((row) => row.isConnected));
    const found = this.findAnswer(scene, unanchored);
    const answer = (this.answer = found && buildFullAnswer(scene, found));
    this.anchoredOnce = Boolean(prompt) || pushedOut;

    const errors = this.newErrors(answer, prompt);
    this.errors = errors.map(({ element }) => element);
    const { leaves, extras, rows } = answer ?? { leaves: [], extras: [], rows: [] };
    const text = textOf(leaves);
    const prose = leaves.slice(-40).filter((leaf) => !parentOf(leaf)?.closest(`${FORMULA}, ${anyOf(site.citation)}`));
    const last = leaves.at(-1);
    const cards = rows.flatMap((row) => queryAll(anyOf(site.artifact_card), row)).filter(isRendered);
    const panels = cards.length ? queryAll(anyOf(site.artifact_panel)).map((panel) => panel.textContent).join() : '';
    const endsSentence = !last || /[.!?。！？؟।)\]"”»*\p{Extended_Pictographic}]\s*$/u.test(text.slice(-8)) || Boolean(parentOf(last)?.closest('pre, table'));
    /** @param {Element} element */
    const isNew = (element) => !this.isOld(element);
    const choices = answer ? choicesOffered(answer) : [];
    return {
      anchored: this.anchoredOnce && !answer?.loose,
      chars: text.length,
      extras: extras.length + cards.length,
      digest: digestOf(text + panels + extras.map(({ kind, element }) => kind + (element.getAttribute('src')?.slice(-100) ?? element.childElementCount)).join() + choices.length),
      head: normalize(leaves.find((leaf) => normalize(leaf.data.slice(0, 200)))?.data.slice(0, 200) ?? ''),
      tail: normalize(textOf(prose).slice(-200)),
      lastPiece: normalize(prose.findLast((leaf) => normalize(leaf.data.slice(-200)))?.data.slice(-200) ?? ''),
      endsInProse: prose.at(-1) === last && !extras.some(({ element }) => last && precedes(last, element)) && !choices.length,
      endsSentence,
      placeholder: text.length < 100 && isPlaceholderText(text),
      ...signsOfWork(site, this.idle, composer, answer, (words) => Boolean(this.echo?.mayBegin(words))),
      loading: rows.some((row) => queryAll('img[src]', row).some((image) => !(/** @type {HTMLImageElement} */ (image).complete) && !image.clientHeight && hasLayoutBox(image))),
      marker: finishedMarker(site, answer, prompt),
      actionBar: hasActionBar(answer),
      error: errors[0]?.text.slice(0, 600) ?? '',
      offer: answer && !choices.length ? offerToContinue(answer, endsSentence, isNew) : '',
      approval: approvalAsked(answer, (element) => this.idle !== null && isNew(element)),
      choices: choices.length > 0,
      backgroundWork: queryAll(anyOf(site.background_work)).some((work) => rows.some((row) => contains(row, work)) || (cards.length > 0 && startsPlan(site, prompt, work))),
      turnSelector: answer?.turnSelector ?? '',
      bodySelector: answer?.bodySelector ?? '',
      fences: /** @type {ReturnType<typeof fencesOf> | undefined} */ (undefined),
    };
  }
}

/**
 * Whether a prompt is the first after a plan, as the one that a site adds when the plan is started.
 * @param {Site} site
 * @param {Node | null} prompt
 * @param {Element} work
 */
function startsPlan(site, prompt, work) {
  const next = work.matches('iframe') ? null : queryAll(anyOf(site.user_turn)).find((turn) => precedes(work, turn));
  return Boolean(prompt && next && contains(next, prompt));
}

/** @type {Watch | null} */
let activeWatch = null;
/** @type {{other: Set<string>, controls: string} | null} */
let emptyPage = null;

/**
 * Records the idle page while its composer is empty, as it will be again after the send.
 * @param {Site} site
 */
export function recordEmptyPage(site) {
  const composer = locateComposer(site).element;
  emptyPage = { other: idleFeatures(composer).other, controls: fingerprintControls(composer) };
}

/**
 * Resumes watching an exchange whose baseline was recorded in an earlier document, or that has none.
 * @param {Site} site
 * @param {string} prompt
 * @param {Partial<Baseline> | null} baseline
 */
export function resumeWatch(site, prompt, baseline) {
  endWatch();
  activeWatch = new Watch(site, prompt, { echoKeys: [], echoAnswer: '', work: null, errors: [], controls: null, ...baseline });
}

/**
 * How often the conversation already shows a prompt.
 * @param {Site} site
 * @param {string} prompt
 */
export function countEchoes(site, prompt) {
  return echoesOf(new Echo(prompt), site, locateComposer(site).element).filter((echo) => !isTitle(echo)).length;
}

/**
 * Records the baseline just before a prompt is sent.
 * @param {Site} site
 * @param {string} prompt
 * @returns {Baseline}
 */
export function beginWatch(site, prompt) {
  forgetEdits();
  resumeWatch(site, prompt, { work: [] });
  const watch = /** @type {Watch} */ (activeWatch);
  const composer = watch.findComposer();
  watch.oldEchoes = echoesOf(/** @type {Echo} */ (watch.echo), site, composer).filter((echo) => !isTitle(echo));
  const lastEcho = watch.oldEchoes.at(-1);
  const errors = errorsShown(site, null, null);
  watch.oldErrors = errors.map(({ text }) => text);
  watch.oldNotices = errors.map(({ element }) => element);
  for (const leaf of leavesOf(document.body, () => false)) {
    watch.oldText.set(leaf, leaf.data);
    watch.oldWords.add(leaf.data);
  }
  for (const element of queryAll(`img, svg, canvas, iframe, video, a, textarea, ${BUTTON}, ${OPEN_DIALOG}`).filter(isRendered)) watch.oldElements.add(element);
  // The page is idle both with and without text in its composer.
  const { work, other } = idleFeatures(composer);
  watch.idle = { work, other: new Set([...other, ...emptyPage?.other ?? []]), controls: emptyPage?.controls ?? null };
  watch.observeChanges();
  return (watch.baseline = {
    echoKeys: watch.oldEchoes.map(rowKeyOf),
    echoAnswer: lastEcho ? watch.digestAfter(lastEcho) : '',
    work: [...work],
    errors: watch.oldErrors,
    controls: watch.idle.controls,
  });
}

export function endWatch() {
  activeWatch?.observer.disconnect();
  activeWatch = null;
}

/**
 * @param {boolean} unanchored
 * @param {boolean} [force] whether to read the page even if it seems not to have changed
 * @returns {object | null} null in a document that is not being watched
 */
export function observeExchange(unanchored, force = false) {
  if (activeWatch && force) activeWatch.changed = true;
  return activeWatch?.observe(unanchored) ?? null;
}

/** The place where the page shows the watched prompt. */
export function watchedPrompt() {
  return activeWatch?.findPrompt() ?? null;
}

/** The answer at the last observation, and the error messages to leave out of it. */
export function watchedAnswer() {
  return activeWatch?.answer ? { site: activeWatch.site, answer: activeWatch.answer, errors: activeWatch.errors, isOld: activeWatch.isOld, prompt: activeWatch.echo?.text ?? '' } : null;
}

/**
 * The state of a page before a prompt is typed into it.
 * @param {Site} site
 * @returns {{digest: string, hasHistory: boolean, generating: boolean}}
 */
export function observeIdlePage(site) {
  const composer = locateComposer(site).element;
  const turns = queryAll(`${anyOf(site.turn)}, ${anyOf(site.user_turn)}`).filter(isRendered);
  return {
    digest: digestOf([document.body, ...shadowRoots()].map((root) => root?.textContent).join()),
    hasHistory: turns.length > 0 || lastUserTurn(site, composer) !== null,
    generating: queryAll(anyOf(site.generating)).some(isRendered),
  };
}
