// Sets the roles and names of the page scripts' bundle beside Chromium's.
/* global bundle */
/* exported bothViews, markup, has, clickOn, storeTodos */
const { WIDGETS_BY_ROLE, accessibleName, closestMatch, queryAll, roleOf } = bundle;

/** Each element that either side takes for interactive. The test has put Chromium's view in data-chromium. */
function bothViews() {
  const isOurs = (element) => (WIDGETS_BY_ROLE.has(roleOf(element)) || roleOf(element) === 'listbox')
    && element.checkVisibility({ visibilityProperty: true }) && !closestMatch(element, '[aria-hidden=true]');
  return queryAll('*').filter((element) => element.dataset.chromium || isOurs(element)).map((element) => {
    const views = { chromium: element.dataset.chromium, ours: `${roleOf(element)}: ${accessibleName(element)}`, html: element.outerHTML.slice(0, 400) };
    delete element.dataset.chromium;
    return views;
  });
}

function markup() {
  return document.body.outerHTML;
}

function has(selector) {
  return document.querySelector(selector) !== null;
}

function clickOn(selector) {
  document.querySelector(selector).click();
}

function storeTodos(titles) {
  localStorage.setItem('react-todos', JSON.stringify(titles.map((title, id) => ({ id: `${id}`, title, completed: id === 0 }))));
}
