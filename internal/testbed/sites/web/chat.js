// The chat application. A skin (skins/*.js) gives it one site's markup:
//   editor(), composer(parts), send(attributes), stop?, idle?   the composer and its controls
//   user(view), answer(view), exchange?                         turns; transcript.js makes the view
//   picker?, option?, citation?, card?, panel?, guest?          what only some sites have
//   frame?(main), home?()                                       what surrounds or replaces the chat
import { loadHistory, note } from './backend.js';
import { Composer } from './composer.js';
import { config, ms, page, soon } from './config.js';
import { h, patch } from './dom.js';
import { Exchange } from './exchange.js';
import { Notices } from './notices.js';
import { sidebar } from './parts.js';
import { onProducts } from './products.js';
import { Transcript } from './transcript.js';

// Words that have fooled drivers into seeing a sign-in page, a challenge or a limit.
const OTHER_CHATS = ['Login page ideas', 'Verify you are human?', 'Too many requests in nginx', 'Stop words'];

const skins = await import(`./skins/${config.Skin}.js`);
const skin = skins[page.Layout] ?? skins.current;

const exchanges = [];
const withheld = [];
let conversation = config.Conversation;
let addressed = Boolean(conversation);

const transcript = new Transcript(skin);
const notices = new Notices(skin, draw);
const chats = h('aside.chats');
const composer = new Composer(skin, { onSend: send, onStop: () => note('stop', { ID: exchanges.at(-1).id }) });

function draw() {
  const newest = exchanges.at(-1);
  transcript.draw(exchanges);
  notices.draw(newest);
  composer.update({ answering: newest?.streaming, stop: newest?.showsStop, barred: notices.limit(newest) });
  patch(chats, sidebar([...exchanges.slice(0, 1).map(({ prompt }) => prompt.slice(0, 200)), ...OTHER_CHATS]));
}

onProducts(draw);

function follow(exchange, ask) {
  exchange.run(() => soon(() => {
    conversation ||= exchange.conversation;
    takeAddress(exchange);
    draw();
    exchange.changedAt = Date.now();
  }), ask);
}

function takeAddress({ script, text, streaming }) {
  if (addressed || !conversation || (skin.throwaway && streaming && !text)) return;
  addressed = true;
  const move = () => history.replaceState(null, '', config.ConversationPath + conversation + location.search.replace(/^(?!\?temporary).*/, ''));
  if (script.NoAddress) return;
  if (script.AddressDelay) setTimeout(move, ms(script.AddressDelay));
  else move();
}

function send(ask) {
  const exchange = Object.assign(new Exchange(ask.Text), { fresh: true });
  exchanges.push(...withheld.splice(0), exchange);
  if (!addressed && skin.throwaway) history.pushState(null, '', skin.throwaway(exchange.key));
  draw();
  follow(exchange, { ...ask, Conversation: conversation });
}

const otherForm = () => h('form.side[data-chatgpt-composer]', h('progress[role=progressbar]'), skin.send({ disabled: true }));

if (skin.home && !conversation) {
  document.body.append(skin.home());
} else {
  const main = h('main', transcript.element, notices.element, composer.element);
  document.body.append(h('#app', chats, skin.frame?.(main) ?? main, transcript.panel, page.OtherForm && otherForm()), h('.grecaptcha-badge'));
  draw();
}

if (conversation) {
  const earlier = (await loadHistory()).map(Exchange.restore);
  (page.HistoryAtSend ? withheld : exchanges).unshift(...earlier);
  draw();
  for (const exchange of earlier) if (exchange.streaming) follow(exchange);
}
