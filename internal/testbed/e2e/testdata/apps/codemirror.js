import { python } from '@codemirror/lang-python';
import { EditorView, basicSetup } from 'codemirror';

const doc = 'def old():\n    return 1';
window.editor = new EditorView({ doc, extensions: [basicSetup, python(), EditorView.theme({ '&': { height: '300px' } })], parent: document.getElementById('host') });
window.text = () => window.editor.state.doc.toString();
