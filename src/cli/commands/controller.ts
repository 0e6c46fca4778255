import { Option, type Command } from 'commander';
import { OBJECTS } from '../../api/names.ts';
import type { ControllerFlags } from '../controller/flags.ts';
import { restartWithServerHeap } from '../heap.ts';
import { logLevelOption, portNumber, repeated } from './serve-options.ts';

export function addControllerCommand(program: Command): void {
  program
    .command('controller')
    .description("Deploy, prove and publish a cluster's skills, in a pod or with KUBECONFIG")
    .requiredOption('--namespace <name>', "Skillgate's own namespace, which holds the registry and the keys")
    .option('--watch-namespace <name>', 'look for skills only here; repeatable (default: everywhere)', repeated)
    .option('--image <reference>', "Skillgate's own image, which runs sandbox skills", 'skillgate')
    .addOption(
      new Option('--image-pull-policy <policy>', 'for that image').choices(['Always', 'IfNotPresent', 'Never']),
    )
    .option('--image-pull-secret <name>', "for that image, in each skill's namespace; repeatable", repeated)
    .option('--allow-endpoint <host[:port]>', 'let endpoint skills call this host, or *.DOMAIN; repeatable', repeated)
    .option('--reserve-domain <domain=namespace>', 'keep a domain of ids for one namespace; repeatable', repeated)
    .option('--allow-host-access', 'let pod templates ask for host access and privileges')
    .option('--metrics-peer <json>', "a NetworkPolicy peer that may reach skills' pods; repeatable", repeated)
    .option('--repair-model <name>', 'ask this model about failures that no rule explains')
    .option('--repair-model-url <url>', 'its OpenAI-compatible API; the key goes in SKILLGATE_REPAIR_MODEL_KEY')
    .option('--signing-secret <name>', 'your own Secret of signing keys, so that none is made', OBJECTS.signingSecret)
    .option(
      '--gateway-url <url>',
      "a gateway's internal port; repeatable (default: the gateway's pods, or port 8081 here outside a pod)",
      repeated,
    )
    .option('--host <address>', 'the address to listen on (default: all)')
    .option('--metrics-port <n>', 'the port for /metrics, /healthz and /readyz', portNumber, 9091)
    .addOption(logLevelOption())
    .hook('preAction', restartWithServerHeap)
    .action(async (flags: ControllerFlags) => (await import('../controller/controller.ts')).runController(flags));
}
