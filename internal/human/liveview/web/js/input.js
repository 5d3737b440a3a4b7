// Turns what the human does on the picture into gestures for the tab.

const LINE_HEIGHT = 40;

/** @param {MouseEvent | KeyboardEvent} event */
function modifiersOf(event) {
  // Windows reports AltGr, which types @ on many keyboards, as Ctrl and Alt.
  const typing = event.getModifierState('AltGraph');
  return (event.altKey && !typing ? 1 : 0) | (event.ctrlKey && !typing ? 2 : 0) | (event.metaKey ? 4 : 0) | (event.shiftKey ? 8 : 0);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {HTMLTextAreaElement} keys takes the focus, so that pasting and input methods work
 * @param {{width: number, height: number}} size the tab's, in its own pixels
 * @param {(gesture: object) => void} send
 * @param {() => void} leave moves the focus out of the tab
 */
export function forwardInput(canvas, keys, size, send, leave) {
  /** @param {MouseEvent} event */
  const place = (event) => {
    const box = canvas.getBoundingClientRect();
    return {
      x: ((event.clientX - box.left) / box.width) * size.width,
      y: ((event.clientY - box.top) / box.height) * size.height,
      buttons: event.buttons,
      modifiers: modifiersOf(event),
    };
  };
  let clicks = 0;
  let lastPress = { time: -Infinity, x: 0, y: 0 };

  canvas.addEventListener('pointerdown', (event) => {
    const again = event.timeStamp - lastPress.time < 400 && Math.hypot(event.x - lastPress.x, event.y - lastPress.y) < 5;
    clicks = again ? clicks + 1 : 1;
    lastPress = { time: event.timeStamp, x: event.x, y: event.y };
    canvas.setPointerCapture(event.pointerId); // a slider's drag may leave the picture
    keys.focus({ preventScroll: true });
    send({ type: 'mousedown', ...place(event), button: event.button, clicks });
  });
  canvas.addEventListener('pointerup', (event) => send({ type: 'mouseup', ...place(event), button: event.button, clicks }));
  canvas.addEventListener('pointermove', (event) => send({ type: 'mousemove', ...place(event) }));
  canvas.addEventListener('mousedown', (event) => event.preventDefault());
  canvas.addEventListener('wheel', (event) => {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_HEIGHT;
    send({ type: 'wheel', ...place(event), deltaX: event.deltaX * unit, deltaY: event.deltaY * unit });
  }, { passive: false });

  /** @param {KeyboardEvent} event */
  const press = (event) => {
    const pasting = ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === 'v') || (event.shiftKey && event.key === 'Insert');
    if (pasting || event.isComposing || ['Dead', 'Process', 'Unidentified', 'F5'].includes(event.key)) return;
    event.preventDefault();
    if (event.shiftKey && event.key === 'Escape') leave();
    else send({ type: event.type, key: event.key, code: event.code, keyCode: event.keyCode, modifiers: modifiersOf(event) });
  };
  const flush = () => {
    if (keys.value) send({ type: 'text', text: keys.value });
    keys.value = '';
  };
  keys.addEventListener('keydown', press);
  keys.addEventListener('keyup', press);
  keys.addEventListener('input', (event) => /** @type {InputEvent} */ (event).isComposing || flush());
  keys.addEventListener('compositionend', flush);
  document.addEventListener('paste', (event) => {
    event.preventDefault();
    send({ type: 'text', text: event.clipboardData?.getData('text/plain') ?? '' });
  });
}
