import type { Command } from 'commander';

export function addWebCommands(_program: Command): void {}
