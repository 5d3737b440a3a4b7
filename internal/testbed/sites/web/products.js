// What a mode adds to an answer: a research run, or pictures.
import { note } from './backend.js';
import { config } from './config.js';
import { h } from './dom.js';
import { button } from './parts.js';

const state = { research: null, open: false, shown: 0, blobs: {} };
const file = (name) => `/_/file?path=${name}`;
let redraw = () => {};
export const onProducts = (draw) => { redraw = draw; };
const change = (fields) => () => {
  Object.assign(state, fields);
  redraw();
};

async function follow() {
  const research = await (await fetch('/_/research')).json();
  if (JSON.stringify(research) !== JSON.stringify(state.research)) change({ research })();
  setTimeout(follow, 100);
}

function blobOf(name) {
  if (!(name in state.blobs)) {
    const request = new XMLHttpRequest();
    request.open('GET', file(name), false);
    request.overrideMimeType('text/plain; charset=x-user-defined');
    request.send();
    state.blobs[name] = URL.createObjectURL(new Blob([Uint8Array.from(request.response, (byte) => byte.charCodeAt(0))]));
  }
  return state.blobs[name];
}

const products = {
  chatgpt: {
    research: () => h('iframe[title=internal://deep-research][width=500][height=300]', { src: 'https://deep-research.web-sandbox.oaiusercontent.com/_/frame' }),
    image: ({ Pictures }) => h('[data-testid=generated-image-gallery]',
      h('[data-testid=generated-image-preview]', h('img[width=120][alt=Generated image]', { src: blobOf(Pictures[state.shown]) })),
      Pictures.length > 1 && Pictures.map((_, shown) => button('', `Show generated image ${shown + 1}`, 'dot', { onclick: change({ shown }) }))),
  },
  gemini: {
    research() {
      if (!state.research) {
        state.research = {};
        follow();
      }
      const onclick = () => {
        state.open = true;
        note('start');
      };
      return h('deep-research-confirmation-widget', h('p', 'Read the tide tables.'), h('button[data-test-id=confirm-button]', { onclick, disabled: state.research.Started }, 'Start research'));
    },
    // The first is the preview, and any second its full size.
    image: ({ Pictures: [small, full] }) => h('div', h('img[width=120][alt=A generated picture]', { src: `https://lh3.googleusercontent.com${file(small)}` }),
      full && button('', 'Download full size image', 'dot', { onclick: () => h('a', { href: blobOf(full), download: full }).click() })),
  },
};

export function productOf({ script, busy }) {
  const wanted = !busy && (script.Mode === 'research' ? script.Report : script.Pictures?.length);
  return wanted && products[config.Skin]?.[script.Mode]?.(script);
}

/** Gemini adds a turn when its plan is started. */
export const researchTurn = ({ script }) => script.Mode === 'research' && state.research?.Started && h('.conversation-container',
  h('user-query', h('.bubble', 'Start research')),
  h('model-response', h('message-content', h('.markdown', h('p', 'I am on it.'), h('immersive-entry-chip', { onclick: change({ open: true }) }, h('div', 'Tides')))), h('.response-footer.complete')));

export function researchPanel() {
  if (!state.research?.Started || !state.open) return null;
  const link = (href, title) => h('a', { href }, title);
  const [, title, text] = /<h1>(.*)<\/h1><p>([^<]*)/.exec(state.research.Report);
  return h('immersive-panel', h('deep-research-immersive-panel', h('h2', 'Tides'), h('thinking-panel', h('message-content', h('.markdown', h('p', 'Thinking about tides')))),
    h('message-content', h('.markdown#extended-response-markdown-content', h('h1', title), state.research.Done && h('p', text, h('sup[data-turn-source-index=1]')))),
    state.research.Done && h('deep-research-source-lists', h('.used-sources', link('https://example.com/tables', 'Tide tables')), h('.unused-sources', link('https://example.com/unused', 'Unused')))));
}
