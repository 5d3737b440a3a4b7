// Gathers all that is needed to decide on changing a field.
import { fieldFacts } from './facts.js';
import { inspectField } from './fields.js';
import { hitTest } from './hit-test.js';

/** @param {number} handle of a field, or of what labels or wraps it */
export function fieldState(handle) {
  const field = inspectField(handle);
  return field ? { field, target: hitTest(field.handle, true, false), facts: fieldFacts(field.handle) } : { field };
}
