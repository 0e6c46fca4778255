import { Option, type Command } from 'commander';
import { MAX_SANDBOX_MB } from '../../api/names.ts';
import { wholeNumber } from './serve-options.ts';

interface RunOptions {
  readonly source?: string;
  readonly memoryMb: number;
  readonly exec?: true;
}

export function addRunCommand(program: Command): void {
  program
    .command('run')
    .summary('Serve a module or a command as a skill')
    .description('Serves POST /invoke and GET /healthz on $PORT (default 8080) and $HOST (default every interface).')
    .usage('--source FILE [--memory-mb N] | --exec -- COMMAND...')
    .argument('[command...]', 'with --exec, the command and its arguments')
    .option('--source <file>', 'a JavaScript or TypeScript module, run in a fresh sandbox for each call')
    .option('--memory-mb <n>', 'the memory that one sandbox call may use', wholeNumber(1, MAX_SANDBOX_MB), 5)
    .addOption(
      new Option('--exec', 'start the command for each call, with JSON on stdin and stdout').conflicts([
        'source',
        'memoryMb',
      ]),
    )
    .action(async ([executable, ...args]: string[], { source, memoryMb, exec }: RunOptions, command: Command) => {
      if (exec && executable) return (await import('../run/exec.ts')).serveCommand(executable, args);
      if (source && !executable) return (await import('../run/source.ts')).serveSource(source, memoryMb);
      return command.error('error: give either --source FILE or --exec -- COMMAND');
    });
}
