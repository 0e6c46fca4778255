import type { Command } from 'commander';

export function addCallerCommands(_program: Command): void {}
