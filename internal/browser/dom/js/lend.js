// The scripts in inspect/ are installed only when they are needed. They share this world but not this scope.
import { elementOf, handleOf, shadowRoots } from '../../page/js/dom.js';
import { describe } from './locate.js';
import { refOf } from './refs.js';

/** Leaves them this scope's handles and closed shadow roots. */
export function lendElements() {
  Reflect.set(globalThis, Symbol.for('lent'), { elementOf, handleOf, roots: shadowRoots() });
}

/** @param {number[]} handles */
export function describeHandles(handles) {
  return handles.map(elementOf).map((element) => (element ? describe(element) : 'an element that has gone'));
}

/** @param {number[]} handles */
export function refsOf(handles) {
  return handles.map(elementOf).map((element) => (element ? refOf(element) : ''));
}
