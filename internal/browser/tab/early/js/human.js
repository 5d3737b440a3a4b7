// Fits a document to the human while they have the tab: they may see their password, and a select opens in the page,
// since the browser's own list is in no picture.

/** @param {boolean} present */
export function setHuman(present) {
  Reflect.get(globalThis, 'passwords')?.show(present);
  Reflect.get(globalThis, 'humanLeft')?.abort();
  if (!present) return;
  const left = new AbortController();
  Object.assign(globalThis, { humanLeft: left });

  /** @type {WeakSet<Element>} */
  const inPage = new WeakSet();
  /** @param {Event} event */
  const openInPage = (event) => {
    const select = event.composedPath().find((node) => node instanceof HTMLSelectElement);
    if (!select || select.multiple || select.size > 1 || inPage.has(select)) return;
    inPage.add(select);
    const root = /** @type {Document | ShadowRoot} */ (select.getRootNode());
    const sheet = new CSSStyleSheet();
    sheet.replaceSync('::picker(select) { appearance: base-select; color: CanvasText; background: Canvas; font: 16px system-ui; text-align: start }');
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    const before = select.style.cssText;
    const { width, height } = select.getBoundingClientRect();
    const same = { appearance: 'base-select', display: getComputedStyle(select).display.startsWith('inline') ? 'inline-flex' : 'flex', 'box-sizing': 'border-box', 'align-items': 'center', 'white-space': 'nowrap', overflow: 'hidden', width: `${width}px`, height: `${height}px`, 'min-height': '0', 'padding-block': '0' };
    for (const [name, value] of Object.entries(same)) select.style.setProperty(name, value, 'important');
    select.getBoundingClientRect(); // the press that follows must meet the new style
    left.signal.addEventListener('abort', () => {
      select.style.cssText = before;
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
    });
  };
  for (const type of ['pointerover', 'focusin']) addEventListener(type, openInPage, { capture: true, signal: left.signal });
}
