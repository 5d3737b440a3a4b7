// The functions that Go calls by name. `go generate` bundles them, with all that they import, into bundle.js.
export { auditWithin } from '../analyze/js/audit.js';
export { hopsIntoFrame, controlsWithin } from '../analyze/js/controls.js';
export { layoutWithin, fetchSameOrigin } from '../analyze/js/layout.js';
export { readVitals } from '../analyze/js/vitals.js';
export { captureArea } from '../dom/js/capture.js';
export { beginChanges, endChanges, hasAppeared, awaitSettled } from '../dom/js/changes.js';
export { registerClosedRoot, countClosedRoots, isSelector } from '../dom/js/dom.js';
export { elementOf, onElement } from '../dom/js/handles.js';
export { fieldFacts, keyFacts } from '../dom/js/facts.js';
export { inspectField, hasFocus, matchOptions } from '../dom/js/fields.js';
export { keepFileInput } from '../dom/js/files.js';
export { findInTree } from '../dom/js/find.js';
export { patternError, locate, lineOf, rootHandle, addressMatches, describeHandles, describeMatch } from '../dom/js/locate.js';
export { queryFor } from '../dom/js/query.js';
export { hitTest, pointInParent, atPoint, guardPress, endPress, boxOf } from '../dom/js/hit-test.js';
export { scrollPosition, scrollingPoint } from '../dom/js/scroll.js';
export { withRefs, refsOf } from '../dom/js/refs.js';
export { selectAll, textsContaining } from '../dom/js/select.js';
export { extractPage, titleAndAddress } from '../dom/js/serialize.js';
export { readSignals } from '../dom/js/signals.js';
export { rendered, awaitStable } from '../dom/js/stability.js';
export { interceptSubmits, stopIntercepting } from '../dom/js/submits.js';
export { readTree } from '../dom/js/tree.js';
export { findFileInput, namedFileButton, findFileButton, observeUploads } from '../../../providers/adapter/js/attachments.js';
export { findComposer, chatFrames, sendKeyShown, findSend, enabledControls } from '../../../providers/adapter/js/composer.js';
export { blockingDialog } from '../../../providers/adapter/js/dialogs.js';
export { editorKind, readEditor } from '../../../providers/adapter/js/editor.js';
export { inspectParts } from '../../../providers/adapter/js/inspect.js';
export { findModelPicker, listModels, findChatModeToggle } from '../../../providers/adapter/js/models.js';
export { readReply, readResults } from '../../../providers/adapter/js/reply.js';
export { scrubbedPage } from '../../../providers/adapter/js/scrub.js';
export { recordEmptyPage, resumeWatch, countEchoes, beginWatch, endWatch, observeExchange, observeIdlePage } from '../../../providers/adapter/js/watch.js';
export * as actions from './actions.js';

// A test compares these with Chromium's accessibility tree.
export { closestMatch, queryAll } from '../dom/js/dom.js';
export { accessibleName } from '../dom/js/names.js';
export { WIDGETS_BY_ROLE, roleOf } from '../dom/js/roles.js';
