import { beforeAll } from 'vitest';

/** Two handles on one store, as two replicas have. The list is filled before the suite's first test. */
export function twoHandles({ place, open }) {
  const stores = [];
  beforeAll(async () => {
    const where = await place();
    stores.push(await open(where), await open(where));
  });
  return stores;
}
