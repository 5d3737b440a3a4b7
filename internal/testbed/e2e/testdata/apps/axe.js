// Runs axe-core, and sets what it finds beside the audit's findings, which are selectors by rule.
export async function compareWithAxe(audited) {
  await new Promise((onload) => document.head.append(Object.assign(document.createElement('script'), { src: '/axe/axe.min.js', onload })));
  const rules = { 'duplicate-id': { enabled: true } };
  const { violations, incomplete } = await window.axe.run(document, { rules, iframes: false, elementRef: true, resultTypes: ['violations', 'incomplete'] });
  const elementsOf = (results, id) => results.find((result) => result.id === id)?.nodes.map((node) => node.element) ?? [];
  return [...new Set([...Object.keys(audited), ...violations.map(({ id }) => id)])].sort().map((rule) => {
    const ours = (audited[rule] ?? []).map((selector) => document.querySelector(selector));
    const [theirs, doubted] = [elementsOf(violations, rule), elementsOf(incomplete, rule)];
    // The audit names a whole block that is outside the landmarks, where axe names its parts, and the document for its viewport.
    const same = (our, their) => (rule === 'region' || rule === 'meta-viewport' ? our.contains(their) : our === their);
    const shown = (element) => element.outerHTML.slice(0, 200);
    const beyond = ours.filter((our) => !theirs.some((their) => same(our, their)));
    return {
      rule,
      axe: theirs.length,
      doubted: beyond.filter((our) => doubted.includes(our)).length,
      missed: theirs.filter((their) => !ours.some((our) => same(our, their))).map(shown),
      extra: beyond.filter((our) => !doubted.includes(our)).map(shown),
    };
  });
}
