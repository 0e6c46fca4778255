import { Router, type Request } from 'express';
import { z } from 'zod';
import { matchesPattern } from '../api/id.ts';
import { messageOf, Problem } from '../api/problem.ts';
import { parseJson } from '../contract/json.ts';
import type { Caller } from '../identity/caller.ts';
import { MAX_ARCHIVE_BYTES } from '../market/archive.ts';
import { Market } from '../market/market.ts';
import { EXTENSION, openPackage } from '../market/package.ts';
import { TextIndex } from '../registry/search/text-index.ts';
import { checked, readBody } from './http.ts';
import { readerOf, type Services } from './services.ts';

const PUBLISH = 'market:publish';
const MAX_RATING_BYTES = 1024;

const searchQuery = z.strictObject({
  q: z.string().max(200).optional(),
  limit: z.coerce.number().int().min(1).max(200).default(50),
  cursor: z.coerce.number().int().min(0).default(0),
});

const ratingBody = z.strictObject({ stars: z.int().min(1).max(5) });

function starsIn(body: Buffer): number {
  let value: unknown;
  try {
    value = parseJson(body);
  } catch (error) {
    throw new Problem('invalid_json', messageOf(error));
  }
  return checked(ratingBody, value).stars;
}

/** The ids that a caller may publish. All namespaces share the market, so no one namespace's grant counts. */
function publishable({ authorizer }: Services, caller: Caller): string[] {
  const scopes = authorizer.scopesOf(caller, PUBLISH).filter(({ namespace }) => namespace === undefined);
  if (scopes.length > 0) return scopes.flatMap(({ patterns }) => patterns);
  throw new Problem('forbidden', `${caller.id} lacks ${PUBLISH}, which a SkillGrant in Skillgate's namespace gives`);
}

export function marketRoutes(services: Services): Router {
  if (!services.market) {
    return Router().use('/market', () => {
      throw new Problem('not_found', 'this gateway hosts no market: set the chart value market.enabled');
    });
  }
  const market = new Market(services.store, new TextIndex());
  const identify = async (request: Request, body?: Buffer): Promise<string> =>
    (await readerOf(services, request, body)).caller.id;

  return Router()
    .post('/market/packages', async (request, response) => {
      // Before the body, so that strangers cannot make the gateway hold archives.
      const patterns = publishable(services, await services.authenticator.authenticate(request.headers.authorization));
      const archive = await readBody(request, MAX_ARCHIVE_BYTES);
      const publisher = await identify(request, archive);
      const opened = await openPackage(archive);
      const ids = opened.resources.map(({ resource }) => resource.spec.id as string);
      const foreign = ids.find((id) => !patterns.some((pattern) => matchesPattern(pattern, id)));
      if (foreign) throw new Problem('forbidden', `${publisher} lacks ${PUBLISH} for ${foreign}`);

      const { name, version, digest } = opened;
      const isNew = await market.publish(opened, archive, publisher);
      if (isNew) services.log.info({ package: name, version, digest, publisher }, 'published a package');
      response.status(isNew ? 201 : 200).json({ name, version, digest });
    })
    .get('/market/packages', async (request, response) => {
      await identify(request);
      const { q, cursor, limit } = checked(searchQuery, request.query);
      response.json(await market.search(q, cursor, limit));
    })
    .get('/market/packages/:name', async (request, response) => {
      response.json(await market.detail(request.params.name, await identify(request)));
    })
    .put('/market/packages/:name/rating', async (request, response) => {
      const body = await readBody(request, MAX_RATING_BYTES);
      response.json(await market.rate(request.params.name, await identify(request, body), starsIn(body)));
    })
    .get('/market/packages/:name/:version/graph', async (request, response) => {
      await identify(request);
      response.json(await market.graph(request.params.name, request.params.version));
    })
    .get('/market/packages/:name/:version/archive', async (request, response) => {
      await identify(request);
      const { name, version } = request.params;
      const archive = await market.download(name, version);
      response.attachment(`${name}-${version}${EXTENSION}`).type('zip').end(archive);
    });
}
