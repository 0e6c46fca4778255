import { isJsonObject, type Json, type JsonObject } from '../../api/json.ts';
import { credentialFor, type Credential } from './credentials.ts';
import type { OpenApiDocument } from './openapi-document.ts';
import { listAt, objectAt, textAt } from './source.ts';

/** The header that satisfies a scheme, or why none can. */
function credentialOf(name: string, scheme: JsonObject): Credential | string {
  const parameter = textAt(scheme, 'name') ?? '';
  if (scheme.type === 'apiKey') {
    if (scheme.in === 'header') return credentialFor(parameter, name, 'KEY');
    if (scheme.in === 'cookie') return credentialFor('Cookie', name, `${parameter}=KEY`);
    return `${name} puts a key in the URL, and Secrets are sent only in headers`;
  }
  const kind = scheme.type === 'http' ? textAt(scheme, 'scheme')?.toLowerCase() : textAt(scheme, 'type');
  if (kind === 'basic') return credentialFor('Authorization', name, 'Basic BASE64');
  if (kind === 'bearer' || kind === 'oauth2' || kind === 'openIdConnect')
    return credentialFor('Authorization', name, 'Bearer TOKEN');
  return kind === undefined
    ? `${name} is not among the securitySchemes`
    : `${name} uses ${kind}, which no fixed header satisfies`;
}

/** The headers of the first security requirement that headers can meet. */
export function credentialsOf(document: OpenApiDocument, operation: JsonObject): Credential[] {
  const schemes = objectAt(document.root.components, 'securitySchemes');
  const requirements: Json[] = listAt(operation.security ? operation : document.root, 'security');
  const choices = requirements
    .filter(isJsonObject)
    .map((requirement) =>
      Object.keys(requirement).map((name) => credentialOf(name, document.resolve(objectAt(schemes, name)))),
    );
  const possible = choices.find((choice) => choice.every((each) => typeof each !== 'string'));
  if (possible || choices.length === 0) return possible ?? [];
  throw new Error(`its security scheme ${choices.flat().find((each) => typeof each === 'string')}`);
}
