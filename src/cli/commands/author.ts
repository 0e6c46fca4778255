import { Option, type Command } from 'commander';
import type { ConvertOptions } from '../author/convert.ts';
import type { TestFlags } from '../author/test.ts';
import { outputOption } from './connection-options.ts';
import { addLimitOptions, repeated } from './serve-options.ts';

export function addAuthorCommands(program: Command): void {
  program
    .command('init')
    .description('Write a working sandbox skill, with examples and a grant')
    .argument('[dir]', 'where to write it; no file is overwritten', '.')
    .action(async (folder: string) => (await import('../author/init.ts')).init(folder));

  program
    .command('lint')
    .description('Check manifests and plain files; exit 1 on a fault')
    .argument('<path...>', 'files and folders')
    .action(async (paths: string[]) => (await import('../author/lint.ts')).lint(paths));

  const test = program
    .command('test')
    .description("Run every skill's examples as a cluster would; exit 1 if any fails or cannot run")
    .argument('[dir]', 'a folder of manifests', '.')
    .option('--allow-endpoint <host>', 'a host beside loopback that endpoints may name; repeatable', repeated)
    .addOption(outputOption());
  addLimitOptions(test).action(async (folder: string, flags: TestFlags) =>
    (await import('../author/test.ts')).test(folder, flags),
  );

  program
    .command('convert')
    .description('Print a plain skill, capability or chain file as a manifest')
    .argument('<file>', 'the plain file; a skill.js or skill.ts beside it becomes its sandbox source')
    .option('--image <image>', 'run the skill from this image')
    .addOption(new Option('--endpoint <url>', 'call a service that is already running').conflicts('image'))
    .option('-n, --namespace <name>', "the manifest's namespace")
    .action(async (file: string, options: ConvertOptions) =>
      (await import('../author/convert.ts')).convert(file, options),
    );

  program
    .command('diff')
    .description('Show what changed; exit 1 if it breaks callers within a major version')
    .argument('<old>', 'a file or folder')
    .argument('<new>', 'a file or folder')
    .action(async (before: string, after: string) => (await import('../author/diff.ts')).diff(before, after));
}
