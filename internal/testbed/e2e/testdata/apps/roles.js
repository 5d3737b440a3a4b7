// Joined to the page tools' own scripts, to set their roles and names beside Chromium's.
import { closestMatch, queryAll } from './dom.js';
import { accessibleName } from './names.js';
import { WIDGETS_BY_ROLE, roleOf } from './roles.js';

/** Each element that either side takes for interactive. The test has put Chromium's view in data-chromium. */
export function bothViews() {
  const isOurs = (element) => (WIDGETS_BY_ROLE.has(roleOf(element)) || roleOf(element) === 'listbox')
    && element.checkVisibility({ visibilityProperty: true }) && !closestMatch(element, '[aria-hidden=true]');
  return queryAll('*').filter((element) => element.dataset.chromium || isOurs(element)).map((element) => {
    const views = { chromium: element.dataset.chromium, ours: `${roleOf(element)}: ${accessibleName(element)}`, html: element.outerHTML.slice(0, 400) };
    delete element.dataset.chromium;
    return views;
  });
}

export function markup() {
  return document.body.outerHTML;
}

export function has(selector) {
  return document.querySelector(selector) !== null;
}

export function clickOn(selector) {
  document.querySelector(selector).click();
}

export function storeTodos(titles) {
  localStorage.setItem('react-todos', JSON.stringify(titles.map((title, id) => ({ id: `${id}`, title, completed: id === 0 }))));
}
