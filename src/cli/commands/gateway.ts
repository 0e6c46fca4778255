import type { Command } from 'commander';

export function addGatewayCommand(_program: Command): void {}
