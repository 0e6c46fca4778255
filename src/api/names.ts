export const GROUP = 'skillgate.dev';
export const VERSION = 'v1alpha1';
export const API_VERSION = `${GROUP}/${VERSION}`;

/** Leaves room for the kind and the namespace in a registry key, which as a ConfigMap's key may have 253 characters. */
export const MAX_NAME_LENGTH = 178;

export const MAX_SANDBOX_MB = 512;

/** Who makes the calls that prove or measure a revision, and their child calls. No token can have this identity. */
export const EXAMPLES_AGENT = 'skillgate:examples';

export const LABELS = {
  skill: `${GROUP}/skill`,
  revision: `${GROUP}/revision`,
  registry: `${GROUP}/registry`,
} as const;

export const ANNOTATIONS = {
  allowBreaking: `${GROUP}/allow-breaking`,
  restartedAt: `${GROUP}/restartedAt`,
  maintenanceSkill: `${GROUP}/maintenance-skill`,
  devCommand: `${GROUP}/dev-command`,
} as const;

/** Objects in Skillgate's own namespace that its parts find by name. */
export const OBJECTS = {
  registry: 'skillgate-registry',
  /** The headless Service through which the controller reaches each gateway replica. */
  internalService: 'skillgate-gateway-internal',
  /** The Secret whose `token` authenticates the controller on the gateway's internal port. */
  internalSecret: 'skillgate-internal',
  signingSecret: 'skillgate-signing',
} as const;

/** The audience that callers' tokens must name. */
export const AUDIENCE = 'skillgate';

export const HEADERS = {
  agentId: 'x-agent-id',
  signature: 'x-request-signature',
  sessionId: 'x-session-id',
  idempotencyKey: 'idempotency-key',
  timeoutMs: 'skill-timeout-ms',
  dryRun: 'skill-dry-run',
  invocationId: 'skill-invocation-id',
  receipt: 'skill-receipt',
  servedBy: 'skill-served-by',
  deprecated: 'skill-deprecated',
  replayed: 'idempotent-replayed',
  /** Tells a skill who is calling. */
  agent: 'skill-agent',
} as const;
