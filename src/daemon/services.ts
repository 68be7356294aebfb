import type { Services } from '../api/services.js';
import type { Components } from './components.js';

/** The use cases that operations call, each given the components that it uses. */
export const createServices = (components: Components): Services => components;
