import { afterAll, expect, test } from 'vitest';
import { idOf, skill } from '../support/dev.ts';
import { entryFor, startReplica } from '../support/replica.ts';

const entry = (name, description, spec) =>
  entryFor(skill(name, { description, container: { image: 'any:1' }, ...spec }));
const gateway = await startReplica([
  entry('parcel', 'Prices the shipping of a parcel.', { inputSchema: { properties: { postCode: {} } } }),
  entry('forecast', 'Tells the weather in a city.'),
  entry('tianqi', '查询城市的天气预报'),
  entry('huilv', '查询货币汇率'),
  entry('cafe', 'Finds a café nearby.'),
  entry('payroll', 'Prices the salaries of a city.', { requiredPermissions: ['hr'] }),
  entry('retired', 'Prices the shipping of letters.', { state: 'disabled' }),
]);
afterAll(() => gateway.stop());

const page = async (query) => (await gateway.send(`/skills?${new URLSearchParams(query)}`)).body;
const found = async (q) => (await page({ q })).skills.map(({ name }) => name);

test.each([
  ['What would it cost to ship these parcels?', ['parcel']],
  ['wether forcast', ['forecast']],
  ['post code', ['parcel']],
  ['北京明天天气怎么样', ['tianqi']],
  ['CAFE', ['cafe']],
  ['salaries', []],
  ['letters', []],
  ['the of', []],
])('%s finds %j', async (query, names) => {
  expect(await found(query)).toEqual(names);
});

test('an id finds its own skill first, and a ranking can be paged', async () => {
  const all = await found(idOf('forecast'));
  expect(all[0]).toBe('forecast');
  const first = await page({ q: idOf('forecast'), limit: 3 });
  const second = await page({ q: idOf('forecast'), limit: 3, cursor: first.cursor });
  expect([...first.skills, ...second.skills].map(({ name }) => name)).toEqual(all);
  expect(second.cursor).toBeUndefined();
});

test('an edit or a removal shows at once', async () => {
  gateway.registry.put(entry('moving', 'Translates Latin.'));
  expect(await found('latin')).toEqual(['moving']);
  gateway.registry.put(entry('moving', 'Translates Greek.'));
  expect([await found('latin'), await found('greek')]).toEqual([[], ['moving']]);
  gateway.registry.remove('Skill_default_moving');
  expect(await found('greek')).toEqual([]);
});
