import type { Command } from 'commander';

export function addDevCommands(_program: Command): void {}
