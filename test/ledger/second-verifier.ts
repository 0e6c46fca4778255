// Follows docs/receipts.md step by step. It must import nothing from src.
import assert from 'node:assert/strict';
import { createHash, createPublicKey, verify } from 'node:crypto';

const sha256 = (...parts) => parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();
const digest = (...parts) => sha256(...parts).toString('base64url');
const [LEAF, NODE] = [Buffer.of(0), Buffer.of(1)];

function bytesOf(text, length) {
  const bytes = Buffer.from(text, 'base64url');
  assert.equal(bytes.toString('base64url'), text);
  if (length) assert.equal(bytes.length, length);
  return bytes;
}

function signedHead(bytes, signature, jwks) {
  const head = JSON.parse(bytes);
  const { x } = jwks.keys.find(({ kid }) => kid === head.key);
  const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } });
  assert.ok(verify(null, Buffer.concat([Buffer.from('skillgate-head-v1\n'), bytes]), key, bytesOf(signature, 64)));
  return head;
}

/** Returns the claims, or throws. */
export function checkReceipt(receipt, jwks, payloads = {}) {
  const [version, encodedHead, signature, encodedClaims, index, proof, salt, ...surplus] = receipt.split('.');
  assert.deepEqual([version, surplus, String(Math.abs(Number.parseInt(index)))], ['v1', [], index]);
  const { size, root } = signedHead(bytesOf(encodedHead), signature, jwks);
  assert.ok(Number(index) < size);

  let unused = proof;
  const sibling = () => {
    const text = unused.slice(0, 43);
    unused = unused.slice(43);
    return bytesOf(text, 32);
  };
  let node = sha256(LEAF, bytesOf(encodedClaims));
  for (let [place, last] = [Number(index), size - 1]; last > 0; [place, last] = [place >> 1, last >> 1]) {
    if (place % 2 === 1) node = sha256(NODE, sibling(), node);
    else if (place < last) node = sha256(NODE, node, sibling());
  }
  assert.deepEqual([unused, node.toString('base64url')], ['', root]);

  const claims = JSON.parse(bytesOf(encodedClaims));
  for (const [part, bytes] of Object.entries(payloads)) {
    assert.equal(claims[part].salted ? digest(bytesOf(salt, 16), bytes) : digest(bytes), claims[part].sha256);
  }
  return claims;
}

/** RFC 6962's recursive definition, where the product builds level by level. */
function rootOf(lines) {
  if (lines.length === 1) return sha256(LEAF, lines[0]);
  const split = 2 ** Math.ceil(Math.log2(lines.length) - 1);
  return sha256(NODE, rootOf(lines.slice(0, split)), rootOf(lines.slice(split)));
}

/** Takes `{head, signature, claims}` for each group, in the log's order. Throws unless the log is whole. */
export function checkChains(groups, jwks) {
  let next = { chain: 0 };
  for (const group of groups) {
    const { chain, seq, prev, size, root } = signedHead(Buffer.from(group.head), group.signature, jwks);
    assert.deepEqual({ chain, seq, prev }, seq === 0 ? { chain: next.chain + 1, seq: 0, prev: '' } : next);
    const lines = group.claims.split('\n');
    assert.deepEqual([lines.length, rootOf(lines).toString('base64url')], [size, root]);
    next = { chain, seq: seq + 1, prev: digest(group.head) };
  }
}

/** Returns the number of records, or throws. */
export function checkBundle(lines, jwks) {
  const entries = lines.map((line) => JSON.parse(line));
  const contracts = entries.filter(({ type }) => type === 'contract').map(({ contract }) => digest(contract));
  const records = entries.filter(({ type }) => type === 'record');
  const prunes = entries.filter(({ type }) => type === 'prune').map(({ receipt }) => checkReceipt(receipt, jwks));
  for (const record of records) {
    const { time } = JSON.parse(bytesOf(record.receipt.split('.')[1]));
    const pruned = prunes.some(({ kind, before }) => kind === 'pruned' && before > time);
    const claims = checkReceipt(record.receipt, jwks);
    assert.deepEqual(record.claims, claims);
    assert.ok(!claims.contract || contracts.includes(claims.contract));
    for (const part of ['input', 'output', 'notes']) {
      if (!(part in record)) assert.ok(pruned || !claims[part]?.stored);
      else assert.equal(digest(Buffer.from(record[part], 'base64')), claims[part].redacted ?? claims[part].sha256);
    }
  }
  assert.deepEqual([entries[0].format, entries.at(-1)], [1, { type: 'end', records: records.length }]);
  return records.length;
}
