import { Cell } from './cell.js';
import { storage } from './storage.js';

const STORED_THEME = 'dreamd-theme';
export const THEMES = { system: 'System', light: 'Light', dark: 'Dark' };

export const theme = new Cell(storage.getItem(STORED_THEME) ?? 'system');
document.documentElement.dataset.theme = theme.value;

export function setTheme(value: string): void {
  storage.setItem(STORED_THEME, value);
  document.documentElement.dataset.theme = value;
  theme.set(value);
}
