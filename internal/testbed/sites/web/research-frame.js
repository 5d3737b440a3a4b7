// The inner frame of ChatGPT's research. A heading shows while it works, and its counts are reels of digits.
document.body.innerHTML = '<div><h1>The plan</h1><p>Read the tide tables.</p></div><button>Stop research</button>';
const poll = async () => {
  const { Done, Report } = await (await fetch('/_/research')).json();
  if (Done) document.body.innerHTML = `<div><div>Research completed in <span>0123456789</span>m</div>${Report}</div>`;
  else setTimeout(poll, 100);
};
setTimeout(poll, 300);
