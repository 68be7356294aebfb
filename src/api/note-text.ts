export { redactedBody } from '../services/note-text.js'; // MOVED
