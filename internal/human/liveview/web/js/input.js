// Turns what the human does on the picture into gestures for the tab.

const LINE_HEIGHT = 40;
// A finger that moves this far has swiped, unless it had been held for that long.
const SWIPE_PIXELS = 8;
const HOLD_MS = 350;

/** @typedef {(gesture: {type: string} & Record<string, unknown>) => void} Send */

/** @param {MouseEvent | KeyboardEvent} event */
function modifiersOf(event) {
  // Windows reports AltGr, which types @ on many keyboards, as Ctrl and Alt.
  const typing = event.getModifierState('AltGraph');
  return (event.altKey && !typing ? 1 : 0) | (event.ctrlKey && !typing ? 2 : 0) | (event.metaKey ? 4 : 0) | (event.shiftKey ? 8 : 0);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{width: number}} size the tab's, in its own pixels
 * @param {Send} send
 * @param {() => void} takeKeys is called at each press
 */
export function forwardPointer(canvas, size, send, takeKeys) {
  /** @param {MouseEvent} event */
  const place = (event) => {
    const box = canvas.getBoundingClientRect();
    return {
      x: ((event.clientX - box.left) / box.width) * size.width,
      y: ((event.clientY - box.top) / box.width) * size.width,
      buttons: event.buttons,
      modifiers: modifiersOf(event),
    };
  };
  let clicks = 0;
  let lastPress = { time: -Infinity, x: 0, y: 0 };
  /** @param {PointerEvent} event */
  const press = (event) => {
    const again = event.timeStamp - lastPress.time < 400 && Math.hypot(event.x - lastPress.x, event.y - lastPress.y) < 5;
    clicks = again ? clicks + 1 : 1;
    lastPress = { time: event.timeStamp, x: event.x, y: event.y };
    if (event.pointerType === 'touch') send({ type: 'mousemove', ...place(event), buttons: 0 });
    send({ type: 'mousedown', ...place(event), button: event.button, clicks });
  };

  /** @type {{start: PointerEvent, last: PointerEvent, swipes: boolean} | null} a finger that has pressed nothing yet */
  let finger = null;
  canvas.addEventListener('pointerdown', (event) => {
    if (!event.isPrimary) return;
    canvas.setPointerCapture(event.pointerId); // a slider's drag may leave the picture
    finger = event.pointerType === 'touch' ? { start: event, last: event, swipes: false } : null;
    if (finger) return;
    takeKeys();
    press(event);
  });
  canvas.addEventListener('pointermove', (event) => {
    if (!event.isPrimary) return;
    if (finger && !finger.swipes) {
      if (Math.hypot(event.x - finger.start.x, event.y - finger.start.y) < SWIPE_PIXELS) return;
      finger.swipes = event.timeStamp - finger.start.timeStamp < HOLD_MS;
      if (!finger.swipes) {
        press(finger.start);
        finger = null;
      }
    }
    if (!finger) return send({ type: 'mousemove', ...place(event) });
    const [from, to] = [place(finger.last), place(event)];
    send({ type: 'wheel', ...place(finger.start), buttons: 0, deltaX: from.x - to.x, deltaY: from.y - to.y });
    finger.last = event;
  });
  canvas.addEventListener('pointerup', (event) => {
    if (!event.isPrimary || finger?.swipes) return;
    if (finger) {
      takeKeys();
      press(finger.start);
    }
    send({ type: 'mouseup', ...place(finger?.start ?? event), buttons: 0, button: event.button, clicks });
    finger = null;
  });
  for (const type of ['mousedown', 'contextmenu']) canvas.addEventListener(type, (event) => event.preventDefault());
  canvas.addEventListener('wheel', (event) => {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_HEIGHT;
    send({ type: 'wheel', ...place(event), deltaX: event.deltaX * unit, deltaY: event.deltaY * unit });
  }, { passive: false });
}

/**
 * @param {HTMLTextAreaElement} keys has the focus, so that pasting and input methods work
 * @param {Send} send
 * @param {() => void} leave moves the focus out of the tab
 */
export function forwardKeys(keys, send, leave) {
  /** @param {KeyboardEvent} event */
  const press = (event) => {
    const command = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : '';
    if (command === 'v' || (event.shiftKey && event.key === 'Insert') || event.isComposing || ['Dead', 'Process', 'Unidentified'].includes(event.key)) return;
    event.preventDefault();
    const control = event.key === 'F5' || command === 'r' ? 'reload' : event.altKey && !/Mac/.test(navigator.platform) && event.key === 'ArrowLeft' ? 'back' : '';
    if (event.shiftKey && event.key === 'Escape') leave();
    else if (!control) send({ type: event.type, key: event.key, code: event.code, keyCode: event.keyCode, modifiers: modifiersOf(event) });
    else if (event.type === 'keydown') send({ type: control });
  };
  const flush = () => {
    if (keys.value) send({ type: 'text', text: keys.value });
    keys.value = '';
  };
  keys.addEventListener('keydown', press);
  keys.addEventListener('keyup', press);
  keys.addEventListener('input', (event) => /** @type {InputEvent} */ (event).isComposing || flush());
  keys.addEventListener('compositionend', flush);
  // A phone's keyboard names no key.
  keys.addEventListener('beforeinput', (event) => {
    const key = { deleteContentBackward: ['Backspace', 8], insertLineBreak: ['Enter', 13] }[event.inputType];
    if (!key || event.isComposing) return;
    event.preventDefault();
    for (const type of ['keydown', 'keyup']) send({ type, key: key[0], code: key[0], keyCode: key[1] });
  });
  document.addEventListener('paste', (event) => {
    if (event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    const text = event.clipboardData?.getData('text/plain');
    if (text) send({ type: 'paste', text });
  });
  flush(); // what was typed while this page loaded
}
