// Menus as the sites have them: they open on a pointer event, and Escape closes a tooltip before it closes them.
import { page } from './config.js';
import { h } from './dom.js';

const REASON = 'You have used this plan up until Monday.';
const tooltip = h('#why.corner[role=tooltip]', REASON);
const menus = [];

export function closeMenus() {
  for (const menu of menus.splice(0)) menu.remove();
  tooltip.remove();
}
addEventListener('keydown', ({ key }) => key === 'Escape' && (tooltip.isConnected ? tooltip.remove() : closeMenus()));

export function openMenu(spec, ...rows) {
  const menu = h(`.menu${spec}`, { style: `left:${30 + 18 * menus.length}%` }, rows);
  menus.push(document.body.appendChild(menu));
  return menu;
}

export const opener = (open) => ({ onpointerdown: () => (menus.length ? closeMenus() : open()) });

export const lock = {
  'aria-disabled': 'true',
  onpointerenter: ({ target }) => {
    document.body.append(tooltip);
    target.setAttribute('aria-describedby', 'why');
  },
};

/** A row that makes a choice, unless the script locks it or takes it away. */
export function row(spec, choose, ...content) {
  if (page.Controls === 'missing') return null;
  const onclick = () => {
    closeMenus();
    choose();
  };
  return h(`${spec}[tabindex=-1]`, page.Controls === 'locked' ? lock : { onclick }, content);
}
