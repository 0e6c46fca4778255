// Browsers withhold WebCrypto from pages on plain HTTP. This supplies the three calls that a receipt check makes.
import { ed25519 } from '@noble/curves/ed25519.js';
import { sha256 } from '@noble/hashes/sha2.js';

Object.defineProperty(crypto, 'subtle', {
  value: {
    digest: (_sha256: string, bytes: Uint8Array) => sha256(bytes),
    importKey: (_raw: string, key: Uint8Array) => key,
    verify: (_ed25519: string, key: Uint8Array, signature: Uint8Array, message: Uint8Array) =>
      ed25519.verify(signature, message, key, { zip215: false }),
  },
});
