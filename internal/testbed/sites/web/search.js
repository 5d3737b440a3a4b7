// Kaggle's dataset search: generated class names, results drawn late, several links to each.
import { note, post } from './backend.js';
import { config } from './config.js';
import { h, patch } from './dom.js';
import { failure } from './parts.js';

const query = new URLSearchParams(location.search).get('search') ?? '';
const results = h('ul.sc-kq1b[role=list]');

document.body.append(h('#app',
  h('aside.chats', h('nav', h('a[href=/datasets]', 'Datasets'), h('a[href=/datasets/new]', 'New Dataset'), h('a[href=/account/login]', 'Sign In'))),
  h('main', h('h1', 'Datasets'), h('form', h('input[name=search][placeholder=Search datasets]', { value: query })), results)));

function result({ Title, URL: address }) {
  const href = new URL(address).pathname;
  return h('li.sc-a8x2',
    h('a.sc-t4mb', { href }, h('.thumbnail')),
    h('a.sc-h7zq', { href }, Title),
    h('p',
      h('a', { href: `/${href.split('/')[2]}` }, href.split('/')[2]), ' · ',
      h('a', { href: `${href}/discussion` }, '3 topics'), ' · ',
      h('a', { href: `${href}/kernels` }, '12 notebooks')));
}

const response = await post(config.AnswerPath, { Text: query });
if (response.ok) {
  const { ID, Results } = await response.json();
  patch(results, Results.length ? Results.map(result) : h('li', 'No datasets found'));
  note('settled', { ID, Millis: Date.now() });
} else {
  results.replaceWith(failure('Something went wrong'));
}
