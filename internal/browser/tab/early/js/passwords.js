// Keeps a field that is or was a password from showing its text, except while the human has the tab.
if (!('passwords' in globalThis)) {
  const MASK = '-webkit-text-security';
  const NAMED = '[type=password i], [autocomplete*=password i], [name*=passw i], [id*=passw i]';
  /** @type {Set<HTMLInputElement>} */
  const fields = new Set();
  /** @type {WeakSet<HTMLInputElement>} */
  const styled = new WeakSet();
  let shown = false;

  const restyle = () => {
    for (const field of fields) {
      const hides = !shown && field.type !== 'password';
      if (hides && field.style.getPropertyValue(MASK) !== 'disc') {
        field.style.setProperty(MASK, 'disc', 'important');
        styled.add(field);
      } else if (!hides && styled.delete(field)) {
        field.style.removeProperty(MASK);
      }
    }
  };

  /**
   * Some pages show a password by putting another field in its place.
   * @param {HTMLInputElement} input
   */
  const standsIn = (input) => [...fields].some((field) => (field.value && field.value === input.value) || (field.name && field.name === input.name) || (field.id && field.id === input.id));

  const observer = new MutationObserver((records) => {
    for (const { target, attributeName, oldValue, addedNodes } of records) {
      if (attributeName === 'type' && oldValue?.toLowerCase() === 'password' && target instanceof HTMLInputElement) track(target);
      for (const node of addedNodes) {
        if (node instanceof Element) [node, ...node.getElementsByTagName('input')].forEach(consider);
      }
    }
    restyle();
  });
  const TYPES = { subtree: true, attributeFilter: ['type'], attributeOldValue: true };

  /** @param {HTMLInputElement} field */
  const track = (field) => {
    if (fields.has(field)) return;
    fields.add(field);
    observer.observe(field, { attributeFilter: ['type', 'style'], attributeOldValue: true });
    observer.observe(field.getRootNode(), { ...TYPES, childList: true });
  };

  /** @param {EventTarget} node */
  const consider = (node) => {
    if (node instanceof HTMLInputElement && /^(text|password)$/.test(node.type) && (node.matches(NAMED) || standsIn(node))) track(node);
  };

  observer.observe(document, TYPES);
  for (const type of ['input', 'focusin', 'pointerdown']) {
    addEventListener(type, (event) => {
      const path = event.composedPath();
      consider(path[0]);
      for (const root of type === 'pointerdown' ? path : []) {
        if (root instanceof ShadowRoot || root instanceof Document) root.querySelectorAll('input[type=password i]').forEach(consider);
      }
      restyle();
    }, true);
  }

  Object.assign(globalThis, {
    passwords: {
      has: (/** @type {HTMLInputElement} */ field) => fields.has(field),
      show(/** @type {boolean} */ toHuman) {
        shown = toHuman;
        document.querySelectorAll('input').forEach(consider);
        restyle();
      },
    },
  });
}
