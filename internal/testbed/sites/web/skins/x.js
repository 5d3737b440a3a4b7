// Grok on x.com: generated classes, no marks on turns, and a post box that would publish the prompt.
import { h } from '../dom.js';
import { button, counted, retryButton, textarea } from '../parts.js';

export const current = {
  frame: (main) =>
    h('[style=display:flex]',
      h('[data-testid=primaryColumn][style=flex:1]', main),
      h('.side',
        h('.composer[data-testid=tweetTextarea_0][contenteditable=true][role=textbox][aria-label=Post text]'),
        h('button[data-testid=tweetButton]', counted('decoy'), 'Post'))),
  editor: () => textarea('.r-30o5oe', 'Ask anything'),
  composer: ({ editor, control }) => h('.composer', editor, h('.bar', control)),
  send: (attributes) => button('', 'Grok something', 'arrow', attributes),
  stop: (attributes) => button('', 'Stop', 'square', attributes),
  user: ({ prompt }) => h('.css-175oi2r', h('.bubble', prompt)),
  answer: (view) =>
    h('.css-175oi2r', h('.r-1wbh5a2', view.blocks), view.error, view.actions && h('.bar', retryButton('', 'Regenerate'), button('', 'Copy text'))),
};
