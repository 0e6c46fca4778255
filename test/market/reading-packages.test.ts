import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { trustedKeysIn } from '../../src/market/keys.ts';
import { openPackage } from '../../src/market/package.ts';
import { Refusal } from '../../src/market/refusal.ts';
import { signFiles } from '../../src/market/signature.ts';
import { grant } from '../support/dev.ts';
import { archiveOf, packagedSkill, publisher } from './packages.ts';

const good = archiveOf({ name: 'echo', code: { 'a.js': 'first', 'b.js': 'second' } });
const files = unzipSync(good);
const text = (path) => Buffer.from(files[path]).toString();

const defined = (changes) => Object.entries({ ...files, ...changes }).filter(([, data]) => data !== undefined);
const bytesOf = (data) => (typeof data === 'string' ? Buffer.from(data) : data);
const rezipped = (changes, options = {}) =>
  Buffer.from(zipSync(Object.fromEntries(defined(changes).map(([path, data]) => [path, bytesOf(data)])), options));

function resigned(changes) {
  const signed = defined({ ...changes, 'signature.txt': undefined }).map(([path, data]) => [path, Buffer.from(data)]);
  return rezipped({ ...changes, 'signature.txt': signFiles(new Map(signed), publisher.privateKey) });
}

const renamed = (from, to) => Buffer.from(good.toString('latin1').replaceAll(from, to), 'latin1');

/** Makes the zip directory say that the last entry inflates to `size`. */
function declaring(size, archive) {
  archive.writeUInt32LE(size, archive.lastIndexOf('PK\x01\x02') + 24);
  return archive;
}

const link = [Buffer.from('../elsewhere'), { os: 3, attrs: 0o120_777 << 16 }];
const crowd = Object.fromEntries(Array.from({ length: 2001 }, (_, index) => [`code/${index}`, '']));
const echo = (options) => archiveOf({ name: 'echo', ...options });

test.each([
  ['ChangedFile: code/a.js', () => rezipped({ 'code/a.js': 'other' })],
  ['ChangedFile: manifest.json', () => rezipped({ 'manifest.json': text('manifest.json').replace('1.0.0', '1.0.1') })],
  ['AddedFile: code/c.js', () => rezipped({ 'code/c.js': '' })],
  ['AddedFile: notes.txt is outside', () => resigned({ 'notes.txt': '' })],
  ['MissingFile: code/b.js', () => rezipped({ 'code/b.js': undefined })],
  ['MissingFile: signature.txt', () => rezipped({ 'signature.txt': undefined })],
  ['MissingFile: manifest.json', () => resigned({ 'manifest.json': undefined })],
  ['DuplicateFile: code/a.js', () => renamed('code/b.js', 'code/a.js')],
  ['DuplicateFile: code/A.js', () => resigned({ 'code/A.js': '' })],
  ['DuplicateFile: code/a.js is both', () => resigned({ 'code/a.js/inner': '' })],
  ['DuplicateFile: skills.yaml', () => resigned({ 'code/skills.yaml': '' })],
  ['UnsafePath: "code/../../x" leaves the folder', () => resigned({ 'code/../../x': '' })],
  ['UnsafePath: "/x" leaves the folder', () => resigned({ '/x': '' })],
  ['UnsafePath: "../x.yaml" leaves the folder', () => echo({ file: '../x.yaml' })],
  ['has a backslash', () => resigned({ 'code/..\\x': '' })],
  ['UnsafePath: "code/.git/config"', () => resigned({ 'code/.git/config': '' })],
  ['Symlink: code/a.js', () => rezipped({ 'code/a.js': link })],
  ['TooLarge: the archive', () => Buffer.alloc((16 << 20) + 1)],
  ['TooLarge: the files come to', () => declaring(65 << 20, rezipped({}))],
  ['TooLarge: there are over 2000', () => rezipped(crowd, { level: 0 })],
  ['BadArchive: cannot read code/z: too many bytes', () => declaring(9, rezipped({ 'code/z': Buffer.alloc(1 << 20) }))],
  ['BadArchive: cannot read the zip directory', () => good.subarray(0, -10)],
  ['BadSignature', () => rezipped({ 'signature.txt': text('signature.txt').replace('a.js', 'c.js') })],
  ['UnknownFormat', () => rezipped({ 'signature.txt': text('signature.txt').replace('-v1', '-v2') })],
  ['BadManifest: manifest.json: name', () => echo({ name: '../up', resources: [packagedSkill('echo')] })],
  ['BadManifest: manifest.json: version', () => echo({ version: '1.0.0+build' })],
  ['BadManifest: manifest.json: dependencies.base', () => echo({ dependencies: { base: 'newest' } })],
  ['must be Skill or SkillChain', () => echo({ resources: [grant('all', {})] })],
  [
    'metadata.namespace',
    () => echo({ resources: [{ ...packagedSkill('a'), metadata: { name: 'a', namespace: 'b' } }] }),
  ],
])('refuses with %s', async (message, make) => {
  await expect(openPackage(make())).rejects.toThrow(message);
});

test('zipping the same files anew makes the same package', async () => {
  const again = await openPackage(rezipped({ 'code/': new Uint8Array() }, { level: 0 }));
  expect(again.digest).toBe((await openPackage(good)).digest);
});

const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });

function damaged(bytes, changes) {
  const copy = Buffer.from(bytes);
  for (const [place, value] of changes) copy[place % copy.length] = value;
  return copy;
}

test('a damaged package is refused by name, or else holds just what was signed', async () => {
  const { signer, ...original } = await openPackage(good);
  const reasons = new Set();
  const archives = fc.oneof(
    edits.map((changes) => damaged(good, changes)),
    edits.map((changes) => damaged(rezipped({}, { level: 0, mtime: 1e12 }), changes)),
    edits.map((changes) => rezipped({ 'signature.txt': damaged(files['signature.txt'], changes) })),
    fc
      .tuple(fc.nat(good.length), fc.nat(40))
      .map(([at, size]) => Buffer.concat([good.subarray(0, at), good.subarray(at + size)])),
  );
  const property = fc.asyncProperty(archives, async (archive) => {
    const outcome = await openPackage(archive).catch((error) => error);
    if (outcome instanceof Refusal) return void reasons.add(outcome.reason);
    expect(outcome).toMatchObject(original);
    expect(outcome.signer.equals(signer)).toBe(true);
  });
  await fc.assert(property, { seed: 9, numRuns: 1500 });
  expect([...reasons]).toEqual(expect.arrayContaining(['BadArchive', 'BadSignature', 'ChangedFile', 'UnsafePath']));
});

test('whatever manifest a publisher signs, it is opened or refused by name', async () => {
  const manifest = JSON.parse(text('manifest.json'));
  const manifests = fc.oneof(
    edits.map((changes) => damaged(files['manifest.json'], changes)),
    fc
      .tuple(fc.constantFrom(...Object.keys(manifest)), fc.jsonValue())
      .map(([key, value]) => JSON.stringify({ ...manifest, [key]: value })),
  );
  const property = fc.asyncProperty(manifests, (bytes) =>
    openPackage(resigned({ 'manifest.json': bytes })).then(
      ({ name }) => /^[a-z0-9-]+$/.test(name),
      (error) => error instanceof Refusal,
    ),
  );
  await fc.assert(property, { seed: 9, numRuns: 300 });
});

// Never regenerate this fixture: it stands for the packages that people already have.
test('a package of format 1 still opens', async () => {
  const fixture = (name) => readFileSync(new URL(`format-1/${name}`, import.meta.url));
  const opened = await openPackage(fixture('shout-1.2.0.spkg'));
  expect(opened).toMatchObject({
    name: 'shout',
    version: '1.2.0',
    digest: 'sha256:b9ccb326e9c250918fd72d885783b0b518cb5ca5b41603653afbf83287aaf285',
    resources: [{ file: 'skill.yaml', resource: { kind: 'Skill', spec: { id: 'text:shout:words:v1.2' } } }],
  });
  expect([...opened.code.keys()]).toEqual(['skill.js']);
  expect(trustedKeysIn(fixture('publisher.pub').toString(), 'publisher.pub')[0].equals(opened.signer)).toBe(true);
});
