const PART = /\.([^.#[]+)|#([^.#[]+)|\[([^=\]]+)(?:=([^\]]*))?\]/g;

/**
 * Builds an element from 'tag.class#id[name=value]', then any mix of children and objects of
 * attributes. Attributes that start with "on" are handlers; false and missing values are left out.
 */
export function h(spec, ...rest) {
  const element = document.createElement(spec.match(/^[\w-]*/)[0] || 'div');
  for (const [, className, id, name, value] of spec.matchAll(PART)) {
    if (className) element.classList.add(className);
    else element.setAttribute(id ? 'id' : name, id ?? value ?? '');
  }
  for (const item of rest.flat(Infinity)) {
    if (item instanceof Node || (item && typeof item === 'string')) element.append(item);
    else if (item) setAttributes(element, item);
  }
  return element;
}

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element[name] = value;
    else if (value != null && value !== false) element.setAttribute(name, value === true ? '' : value);
  }
}

/** Makes parent's children look like nodes, keeping the elements that are there, as frameworks do. */
export function patch(parent, ...nodes) {
  const wanted = nodes.flat(Infinity).filter(Boolean);
  const present = [...parent.childNodes];
  for (const extra of present.slice(wanted.length)) extra.remove();
  wanted.forEach((node, i) => {
    const old = present[i];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (old instanceof Element) patchElement(old, node);
    else if (old.data !== node.data) old.data = node.data;
  });
}

function patchElement(old, wanted) {
  for (const name of old.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  old.onclick = wanted.onclick;
  old.onpointerdown = wanted.onpointerdown;
  patch(old, [...wanted.childNodes]);
}
