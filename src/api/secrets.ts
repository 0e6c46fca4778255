import { z } from 'zod';
import { metadataSchema } from './parse.ts';

const values = (value: z.ZodType<string>): z.ZodType<Record<string, string> | null | undefined> =>
  z.record(z.string(), value).nullish();

const encoded = z
  .string()
  .overwrite((text) => text.replaceAll(/[\r\n]/g, ''))
  .pipe(z.base64('must be base64; plain text goes under stringData'))
  .transform((text) => Buffer.from(text, 'base64').toString());

/** A Secret among the manifests, with its values decoded. `skillgate dev` has no cluster to ask. */
export const secretSchema = z
  .object({
    metadata: z.object(metadataSchema.pick({ name: true, namespace: true }).shape),
    data: values(encoded),
    stringData: values(z.string()),
  })
  .transform(({ metadata, data, stringData }) => ({ ...metadata, data: { ...data, ...stringData } }));

export type LoadedSecret = z.output<typeof secretSchema>;
