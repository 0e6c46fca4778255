import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** The files that change the install's values. The slowest to undo is last. */
const OWN_INSTALL = ['test/e2e/market.test.ts', 'test/e2e/faults.test.ts'];

const placeOf = ({ moduleId }: TestSpecification): number => OWN_INSTALL.findIndex((file) => moduleId.endsWith(file));

/** Any order works. This one never has to go back to the default install, and leaves other suites as they are. */
export class FewestInstalls extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).toSorted((a, b) => placeOf(a) - placeOf(b));
  }
}
