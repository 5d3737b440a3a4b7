import { sendFormsInPlace } from '../shared/js/forms.js';

sendFormsInPlace();
