// Tells the test where things are on this page, as a person would see for themselves.
const loaded = Math.random();
const report = () => requestAnimationFrame(() => requestAnimationFrame(async () => {
  const places = {};
  for (const element of document.querySelectorAll('[id]')) {
    const { x, y, width, height } = element.getBoundingClientRect();
    if (width) places[element.id] = { x: x + width / 2, y: y + height / 2 };
  }
  const seen = { loaded, step: document.body.dataset.step, width: innerWidth, atEnd: scrollY + innerHeight >= document.documentElement.scrollHeight - 1, places };
  await fetch('/_report', { method: 'POST', body: JSON.stringify(seen) }).catch(() => {});
  setTimeout(report, 40);
}));
report();
