import type { TestProject } from 'vitest/node';
import { startDatabase } from './database.ts';
import { run, setting, SUITE_LABEL } from './kubectl.ts';
import { helm, install, system } from './release.ts';

const OUR_CRDS = ['customresourcedefinitions', '--selector=app.kubernetes.io/name=skillgate'];

/** Installs the chart once for the whole suite, and returns what removes it again. */
export default async function setUp(project: TestProject): Promise<() => Promise<void>> {
  for (const name of ['KUBECONFIG', 'SKILLGATE_IMAGE', 'SKILLGATE_EXAMPLES_IMAGE']) setting(name);
  // Removing the CRDs at the end removes every Skill, so they must be the suite's own.
  if ((await run('kubectl', ['api-resources', '--api-group=skillgate.dev', '--output=name'])).trim()) {
    throw new Error("This cluster already has Skillgate's CRDs. The suite needs a cluster without Skillgate.");
  }
  const database = await startDatabase(project);

  async function tearDown(): Promise<void> {
    try {
      await helm('uninstall', 'skillgate', '--ignore-not-found');
      await run('kubectl', ['delete', ...OUR_CRDS]);
      await run('kubectl', ['delete', 'namespaces', `--selector=${SUITE_LABEL}`, '--wait=false']);
    } finally {
      await database.close();
    }
  }

  try {
    await system.create();
    const metadata = { name: 'skillgate-database' };
    await system.apply({ apiVersion: 'v1', kind: 'Secret', metadata, stringData: { url: database.url } });
    await install();
  } catch (error) {
    console.error(
      await system.kubectl('logs', '--selector=app.kubernetes.io/name=skillgate', '--prefix').catch(String),
    );
    await tearDown();
    throw error;
  }
  return tearDown;
}
