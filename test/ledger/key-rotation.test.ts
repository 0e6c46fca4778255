import { afterEach, expect, test, vi } from 'vitest';
import { generateKeyFiles, Keyring, rotateKeyFiles } from '../../src/ledger/keyring.ts';

afterEach(() => vi.useRealTimers());

test.each(['a.pem', 'tls.pem'])('rotations from %s keep every public key, and each secret for a day', (name) => {
  vi.useFakeTimers();
  let files = { [name]: Object.values(generateKeyFiles())[0] };
  const history = [new Keyring(files)];
  for (const hours of [100, 0, 1, 22, 5, 100]) {
    vi.advanceTimersByTime(hours * 3_600_000);
    const changes = rotateKeyFiles(files);
    files = { ...files, ...changes };
    history.push(new Keyring(files));
    expect(history.at(-1).signer.jwk).toEqual(new Keyring(changes).signer.jwk);
  }
  const signers = history.map(({ signer }) => signer.jwk);
  expect(history.at(-1).jwks().keys).toEqual(signers);
  const heldAfter = (rotation) =>
    history[rotation].secrets().map((secret) => history.findIndex((ring) => ring.secrets()[0].equals(secret)));
  expect([4, 5, 6].map(heldAfter)).toEqual([
    [4, 3, 2, 1, 0],
    [5, 4, 3],
    [6, 5],
  ]);
});
