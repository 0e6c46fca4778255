import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { requestHead } from '../../src/invoke/http1/messages.ts';
import { ResponseReader } from '../../src/invoke/http1/response-reader.ts';

const SEEDED = { seed: 1, numRuns: 500 };
const OK = 'HTTP/1.1 200 OK\r\n';

/** Lends each piece in one buffer and then spoils it, as a socket does. */
function readInPieces(wire, cuts = [], limit = 10_000) {
  const bytes = Buffer.from(wire, 'latin1');
  const ends = [...new Set([...cuts.map((cut) => cut % bytes.length), bytes.length])].sort((a, b) => a - b);
  const reader = new ResponseReader(limit);
  for (const [index, end] of ends.entries()) {
    const piece = Buffer.from(bytes.subarray(ends[index - 1] ?? 0, end));
    const response = reader.read(piece);
    piece.fill(0);
    if (response) return { response, overran: reader.overran || end < bytes.length };
  }
  return { response: reader.end(), overran: false };
}

const bodyPiece = fc.oneof(
  fc.string({ unit: 'binary-ascii', minLength: 1 }),
  fc.constantFrom('\r\n', '\r\n\r\n', '0\r\n\r\n', OK, '\xff\xfe'),
);
const FRAMINGS = {
  length: (pieces) => `Content-Length: ${pieces.join('').length}\r\n\r\n${pieces.join('')}`,
  chunked: (pieces) =>
    `transfer-encoding:  Chunked\r\n\r\n${pieces.map((each) => `${each.length.toString(16)};a=b\r\n${each}\r\n`).join('')}0\r\nTrailer: x\r\n\r\n`,
  close: (pieces) => `Server: old\r\n\r\n${pieces.join('')}`,
};

test('a body is the same however it is framed and however its bytes arrive', async () => {
  const framing = fc.constantFrom(...Object.keys(FRAMINGS));
  const interim = fc.constantFrom('', 'HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n');
  const property = fc.property(
    fc.array(bodyPiece),
    framing,
    interim,
    fc.array(fc.nat()),
    (pieces, kind, first, cuts) => {
      const { response, overran } = readInPieces(`${first}${OK}X-Name:  a b \r\n${FRAMINGS[kind](pieces)}`, cuts);
      expect([response.status, response.body.toString('latin1'), overran]).toEqual([200, pieces.join(''), false]);
      expect([response.headers['x-name'], response.head.keepAlive]).toEqual(['a b', kind !== 'close']);
    },
  );
  await fc.assert(property, SEEDED);
});

test('a response that is cut short is never taken for a whole one', async () => {
  const framing = fc.constantFrom('length', 'chunked');
  const property = fc.property(fc.array(bodyPiece), framing, fc.nat(), (pieces, kind, cut) => {
    const wire = OK + FRAMINGS[kind](pieces);
    expect(readInPieces(wire.slice(0, 1 + (cut % (wire.length - 1)))).response).toBeUndefined();
  });
  await fc.assert(property, SEEDED);
});

test.each([
  [`${OK}Content-Length: 2\r\nContent-Length: 3\r\n\r\n{} `, 'length twice'],
  [`${OK}Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n`, 'length twice'],
  [`${OK}Content-Length: -2\r\n\r\n`, 'content-length'],
  [`${OK}Content-Length : 2\r\n\r\n{}`, 'not HTTP'],
  [`${OK}A: b\nContent-Length: 2\r\n\r\n{}`, 'not HTTP'],
  [`${OK}A: b\r\n folded\r\n\r\n`, 'not HTTP'],
  [`${OK}Transfer-Encoding: gzip, chunked\r\n\r\n`, 'transfer-encoding'],
  [`${OK}Transfer-Encoding: chunked\r\n\r\n1\r\n{}\r\n`, 'longer than it says'],
  [`${OK}Transfer-Encoding: chunked\r\n\r\nxyz\r\n`, 'no size'],
  [`${OK}A: ${'a'.repeat(70_000)}`, 'too long'],
  [`${OK}Content-Length: 10001\r\n\r\n`, 'larger than the limit'],
  [`${OK}\r\n${'a'.repeat(10_001)}`, 'larger than the limit'],
  ['HTTP/1.1 101 Switching Protocols\r\n\r\n', 'switches'],
  ['SSH-2.0-server\r\n\r\n', 'not HTTP'],
])('malformed response %# is refused', (wire, why) => {
  expect(() => readInPieces(wire)).toThrow(why);
});

test.each([
  [`${OK}Content-Length: 2\r\n\r\n{}${OK}`, { overran: true }],
  [`${OK}Connection: Close\r\nContent-Length: 0\r\n\r\n`, { response: { head: { keepAlive: false } } }],
  ['HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n', { response: { head: { keepAlive: false } } }],
  ['HTTP/1.1 204\r\nKeep-Alive: timeout=5, max=9\r\n\r\n', { response: { head: { keepAlive: true, idleSeconds: 5 } } }],
])('response %# says whether its connection can be used again', (wire, expected) => {
  expect(readInPieces(wire)).toMatchObject(expected);
});

test.each([
  { path: '/a HTTP/1.1\r\nX: y', headers: [] },
  { path: '/', headers: ['a', 'b\r\nX: y'] },
  { path: '/', headers: ['a', '\u010a'] },
])('no text can add a line to a request: %j', (request) => {
  expect(() => requestHead({ method: 'GET', ...request }, 'host')).toThrow(/character|one line/);
});
