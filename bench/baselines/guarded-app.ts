import express, { type Express } from 'express';
import { importSPKI, jwtVerify } from 'jose';

export const SKILL_URL = `${process.env.SKILL_URL}/invoke`;

/** Serves routes on `$PORT` to callers whose token `$PUBLIC_KEY` verifies. Nothing is recorded or signed. */
export async function serveGuarded(addRoutes: (app: Express) => void): Promise<void> {
  const key = await importSPKI(process.env.PUBLIC_KEY!, 'RS256');
  const app = express().use(express.json());
  app.use(async (request, _response, next) => {
    await jwtVerify(request.get('authorization')?.split(' ')[1] ?? '', key);
    next();
  });
  addRoutes(app);
  app.listen(Number(process.env.PORT), '127.0.0.1');
}
