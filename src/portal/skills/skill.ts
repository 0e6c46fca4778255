import type { Effects, Example, Hook, Settings } from '../../api/contract-fields.ts';
import type { Json } from '../../api/json.ts';

/** An item of `GET /skills`. */
export interface SkillSummary extends Omit<Settings, 'maxConcurrency' | 'retry' | 'dependencies'> {
  readonly id: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly effects: Effects;
  readonly timeoutMs: number;
  readonly inputSchema: Json;
  readonly outputSchema: Json;
}

/** What `GET /skills/{id}` answers. */
export interface Skill extends SkillSummary, Settings {
  readonly revision: string;
  readonly image?: string;
  readonly ready: boolean;
  readonly verificationHooks: readonly Hook[];
  readonly examples: readonly Example[];
  readonly fallback?: { readonly skill?: string; readonly value?: Json };
  readonly routes?: readonly { readonly when: string; readonly skill: string }[];
  readonly actions?: Readonly<Record<string, string>>;
  readonly steps?: readonly { readonly skill: string; readonly outputAs?: string; readonly when?: string }[];
}
