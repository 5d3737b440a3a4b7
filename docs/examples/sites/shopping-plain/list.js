// The list itself. All that describes it to an agent is in index.html.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {ParentNode} [within]
 */
const first = (tag, within = document) => /** @type {HTMLElementTagNameMap[Tag]} */ (within.querySelector(tag));

const [field, list] = [first('input'), first('ul')];

function update() {
  first('button').disabled = !field.value.trim();
  first('output').textContent = `${list.querySelectorAll('input:not(:checked)').length} to buy`;
}

/** @param {string} name */
function add(name) {
  const row = first('li', document.importNode(first('template').content, true));
  first('span', row).textContent = name;
  first('button', row).ariaLabel = `Remove ${name}`;
  first('button', row).addEventListener('click', () => {
    row.remove();
    update();
  });
  first('input', row).addEventListener('change', () => row.classList.toggle('bought'));
  list.append(row);
  update();
}

first('form').addEventListener('submit', (event) => {
  event.preventDefault();
  const name = field.value.trim();
  field.value = '';
  add(name);
});
document.addEventListener('input', update);
add('Oats');
