// The functions that Go calls by name. `go generate` bundles them, with all that they import, into bundle.js.
export { auditWithin } from '../analyze/js/audit.js';
export { hopsIntoFrame, controlsWithin } from '../analyze/js/controls.js';
export { layoutWithin, ownFile } from '../analyze/js/layout.js';
export { readVitals } from '../analyze/js/vitals.js';
export { captureArea } from '../dom/js/capture.js';
export { beginChanges, endChanges, newlyShows, awaitCalm } from '../dom/js/changes.js';
export { revealRoot, countClosedRoots, isSelector, elementOf, onElement } from '../dom/js/dom.js';
export { fieldFacts, keyFacts } from '../dom/js/facts.js';
export { inspectField, hasFocus, matchOptions } from '../dom/js/fields.js';
export { holdFileInput } from '../dom/js/files.js';
export { findInTree } from '../dom/js/find.js';
export { faultIn, locate, lineOf, rootHandle, addressMatches, describeHandles } from '../dom/js/locate.js';
export { rendered } from '../dom/js/pointer.js';
export { queryFor } from '../dom/js/query.js';
export { reach, throughFrame, atPoint, guardPress, endPress, boxOf, scrollAround, scrollingPoint } from '../dom/js/reach.js';
export { withRefs, refsOf } from '../dom/js/refs.js';
export { selectAll, listed, textsAround } from '../dom/js/select.js';
export { extractPage, titleAndAddress } from '../dom/js/serialize.js';
export { readSignals } from '../dom/js/signals.js';
export { awaitStillness } from '../dom/js/stillness.js';
export { holdSubmits, endHold } from '../dom/js/submits.js';
export { readTree } from '../dom/js/tree.js';
export { findFileInput, namedFileButton, findFileButton, lookAtUploads } from '../../../providers/adapter/js/attachments.js';
export { findComposer, chatFrames, sendKeyShown, findSend, liveControls } from '../../../providers/adapter/js/composer.js';
export { dialogInTheWay } from '../../../providers/adapter/js/dialogs.js';
export { editorKind, readEditor } from '../../../providers/adapter/js/editor.js';
export { inspectParts } from '../../../providers/adapter/js/inspect.js';
export { findModelPicker, listModels, chatModeOff } from '../../../providers/adapter/js/models.js';
export { readReply, readResults } from '../../../providers/adapter/js/reply.js';
export { scrubbedPage } from '../../../providers/adapter/js/scrub.js';
export { noteEmptyPage, resumeWatch, countEchoes, beginWatch, endWatch, lookAtExchange, lookAtIdlePage } from '../../../providers/adapter/js/watch.js';
export * as actions from './actions.js';

// A test compares these with Chromium's accessibility tree.
export { closestMatch, queryAll } from '../dom/js/dom.js';
export { accessibleName } from '../dom/js/names.js';
export { WIDGETS_BY_ROLE, roleOf } from '../dom/js/roles.js';
