import type { KeyObject } from 'node:crypto';
import { dirname } from 'node:path';
import { formatPath } from '../../api/located.ts';
import { readText } from '../../api/manifest-files.ts';
import type { Release } from '../../api/market.ts';
import { parseResource } from '../../api/parse.ts';
import { addressOf, installedAmong } from '../../market/installed.ts';
import { fingerprintOf, trustedKeysIn } from '../../market/keys.ts';
import { labelOf } from '../../market/manifest.ts';
import { EXTENSION, type Package } from '../../market/package.ts';
import { planSteps, type Step } from '../../market/plan.ts';
import { Refusal } from '../../market/refusal.ts';
import { newest, resolve, type Releases } from '../../market/resolve.ts';
import { admit } from '../../registry/admission.ts';
import { connect } from '../caller/connection.ts';
import { printable } from '../caller/terminal.ts';
import type { ConnectionFlags } from '../commands/connection-options.ts';
import { folderTarget } from './folder-target.ts';
import { confirmed } from '../confirm.ts';
import { planText } from './plan-text.ts';
import { fileOffer, folderSource, marketSource, type Offer } from './sources.ts';
import type { Target } from './target.ts';

export interface InstallFlags extends ConnectionFlags {
  readonly trust: readonly string[];
  readonly dir?: string;
  readonly namespace?: string;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  /** Whether the user named a gateway. If not, installing from a file asks none. */
  readonly hasMarket: boolean;
}

/** The package that was asked for, and where to look for its dependencies. */
async function locate(wanted: string, flags: InstallFlags): Promise<{ root: Offer; source: Releases<Offer> }> {
  if (wanted.endsWith(EXTENSION) || wanted.includes('/')) {
    const sources = [folderSource(dirname(wanted)), ...(flags.hasMarket ? [marketSource(connect(flags))] : [])];
    const source: Releases<Offer> = async (name) => (await Promise.all(sources.map((each) => each(name)))).flat();
    return { root: await fileOffer(wanted), source };
  }
  const [, name = '', range] = /^([^@]*)(?:@(.*))?$/s.exec(wanted) ?? [];
  const source = marketSource(connect(flags));
  const offers = await source(name);
  const root = newest(offers, range);
  if (root) return { root, source };
  const others = offers.length > 0 ? `; it has ${offers.map(({ version }) => version).join(', ')}` : '';
  throw new Refusal('MissingPackage', `${wanted} is not in the market${others}`);
}

async function openTrusted(offer: Offer, trusted: readonly KeyObject[]): Promise<Package> {
  const opened = await offer.open();
  if (trusted.some((key) => key.equals(opened.signer))) return opened;
  const signer = fingerprintOf(opened.signer);
  throw new Refusal('UntrustedKey', `${labelOf(opened)} is signed by ${signer}, which is in no --trust file`);
}

/** The API server would store a broken contract, and only the controller would then refuse it. */
function checkResources({ package: opened, writes }: Step): void {
  for (const { resource } of writes) {
    const parsed = parseResource(resource);
    const [fault] = 'faults' in parsed ? parsed.faults : admit(parsed.resource);
    if (!fault) continue;
    const place = `${labelOf(opened)}, ${addressOf(resource)}, ${formatPath(fault.path)}`;
    throw new Refusal('BadManifest', `${place}: ${fault.message}`);
  }
}

export async function install(wanted: string, flags: InstallFlags): Promise<void> {
  const trusted = (
    await Promise.all(flags.trust.map(async (file) => trustedKeysIn(await readText(file), file)))
  ).flat();
  const { root, source } = await locate(wanted, flags);
  const opened = await openTrusted(root, trusted);
  const target: Target = await (flags.dir === undefined
    ? (await import('./cluster-target.ts')).clusterTarget(flags.namespace)
    : folderTarget(flags.dir, flags.namespace));
  try {
    const chosen = await resolve<Offer | Release>(root, source, installedAmong(target.present));
    const offers = chosen.filter((release): release is Offer => 'open' in release && release !== root);
    const packages = [...(await Promise.all(offers.map((offer) => openTrusted(offer, trusted)))), opened];
    const steps = planSteps(packages, target.present, target.namespace);
    steps.forEach(checkResources);

    const kept = chosen.filter(({ name }) => !steps.some((step) => step.package.name === name));
    console.log(printable(planText(target.title, steps, kept)));
    if (steps.length === 0) return console.log('There is nothing to change.');
    await target.rehearse(steps);
    if (flags.dryRun) return console.log('This was a dry run: nothing was changed.');
    if (!flags.yes && process.stdin.isTTY && !(await confirmed('Apply this plan?')))
      throw new Error('nothing was installed');
    console.log([`Installed ${labelOf(root)}.`, ...(await target.apply(steps))].join('\n'));
  } finally {
    await target.close();
  }
}
