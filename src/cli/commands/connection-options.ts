import { Option, type Command } from 'commander';

export interface ConnectionFlags {
  readonly url: string;
  readonly token?: string;
  readonly tokenFile?: string;
  readonly signingKey?: string;
}

export interface CallingFlags extends ConnectionFlags {
  readonly jwks?: string;
}

export interface OutputFlags {
  readonly output: 'text' | 'json';
}

/** The flags of every command that talks to a gateway. */
export function addConnectionOptions(command: Command): Command {
  const options = [
    new Option('--url <url>', 'the gateway').env('SKILLGATE_URL').default('http://127.0.0.1:8080'),
    new Option('--token <token>', 'a bearer token').env('SKILLGATE_TOKEN'),
    new Option('--token-file <file>', 'a file that holds the token').env('SKILLGATE_TOKEN_FILE'),
    new Option('--signing-key <file>', 'sign requests with this Ed25519 key').env('SKILLGATE_SIGNING_KEY'),
  ];
  for (const option of options) command.addOption(option.helpGroup('Connection:'));
  return command.hook('preAction', () => {
    // What was typed wins over the environment.
    const typed = (name: string): boolean => command.getOptionValueSource(name) === 'cli';
    if (typed('tokenFile') && !typed('token')) command.setOptionValue('token', undefined);
    if (typed('token') && !typed('tokenFile')) command.setOptionValue('tokenFile', undefined);
  });
}

/** For commands that call skills, and so check receipts. */
export function addCallingOptions(command: Command): Command {
  const jwks = new Option('--jwks <file>', "trust only these keys for receipts (default: the gateway's own)");
  return addConnectionOptions(command).addOption(jwks.env('SKILLGATE_JWKS').helpGroup('Connection:'));
}

export function outputOption(): Option {
  return new Option('-o, --output <format>', 'how to print the result').choices(['text', 'json']).default('text');
}
