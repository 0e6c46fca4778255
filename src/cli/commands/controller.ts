import type { Command } from 'commander';

export function addControllerCommand(_program: Command): void {}
