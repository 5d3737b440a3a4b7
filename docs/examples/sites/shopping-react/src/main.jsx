import React from 'react';
import { createRoot } from 'react-dom/client';
import './style.css';

/** @typedef {{name: string, bought: boolean}} Item */

/**
 * The attributes that put an element in the page's layout.
 * @param {string} id
 * @param {'page' | 'label' | 'input' | 'action' | 'selector' | 'tooltip'} kind
 * @param {string} [label] by default its accessible name
 */
const component = (id, kind, label) => ({ 'data-testid': id, 'data-mcpui-kind': kind, 'data-mcpui-label': label });

/** @param {{item: Item, onToggle: () => void, onRemove: () => void}} props */
function Row({ item, onToggle, onRemove }) {
  return (
    <li className={item.bought ? 'row bought' : 'row'}>
      <label>
        <input type="checkbox" checked={item.bought} onChange={onToggle} {...component('bought', 'selector')} />
        <span>{item.name}</span>
      </label>
      <button type="button" className="quiet" aria-label={`Remove ${item.name}`} onClick={onRemove} {...component('remove', 'action')}>
        <svg viewBox="0 0 24 24" width="18" height="18" fill="none" stroke="currentColor" strokeWidth="2" aria-hidden="true">
          <path d="M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5" />
        </svg>
      </button>
    </li>
  );
}

function ShoppingList() {
  const [items, setItems] = React.useState([{ name: 'Oats', bought: false }]);
  const [draft, setDraft] = React.useState('');
  /** @param {React.FormEvent} event */
  function add(event) {
    event.preventDefault();
    setItems([...items.filter(({ name }) => name !== draft.trim()), { name: draft.trim(), bought: false }]);
    setDraft('');
  }
  return (
    <main {...component('list', 'page', 'Shopping list')}>
      <h1>Shopping list</h1>
      <form onSubmit={add}>
        <input aria-label="New item" placeholder="What do you need?" value={draft} onChange={(event) => setDraft(event.target.value)} {...component('new-item', 'input')} />
        <button disabled={!draft.trim()} {...component('add', 'action')}>Add</button>
      </form>
      <ul>
        {items.map((item) => (
          <Row
            key={item.name}
            item={item}
            onToggle={() => setItems(items.map((other) => (other === item ? { ...item, bought: !item.bought } : other)))}
            onRemove={() => setItems(items.filter((other) => other !== item))}
          />
        ))}
      </ul>
      <output {...component('count', 'label')}>{items.filter(({ bought }) => !bought).length} to buy</output>
    </main>
  );
}

createRoot(document.getElementById('root')).render(<ShoppingList />);
